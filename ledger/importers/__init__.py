"""Reading transcripts, traces and other outside records, and recording them once.

A result or arguments given as a string are recorded byte for byte. Given as a JSON value, they lose only
white space and escapes. A log that was rewound past what its run holds, or that is imported once with its
sub-agents' files and once without, differs from the run and so makes another. An erased session of Claude
Code, Codex, Gemini CLI or ChatGPT stays out on any branch that opens with the same message.
"""
