"""One module for each format, with a `Format` that `table.py` lists.

`recognises` tells a record by the format's own marks. A record is a line of JSON Lines, an element of an
array, a row of a table, or an object within an export's envelope. `read` yields:

- `Conversation(items, id, time, labels)` for a record that holds a whole one. It becomes a run. If the record
  holds several, give each its `holder`.
- `Line(value, session)` for a log with a record for each step. The format's `join` makes conversations of
  each session's lines, and of those that it names as `kin`.
- `Exchange` for a request with its response. It is joined to those whose history it repeats.
- `SpanReceived` for a span. A tracer's attributes need one module in `traces/conventions/`, listed in its
  `table.py`.
- `Omitted(what)` for a record with nothing that a model saw. It is counted as skipped.

A format that is saved as a zip archive also has `unpack`. The items are those of `items.py`, and
`messages.items_of` makes them from any provider's or framework's messages, so most formats only reshape:

- The user's words, a system prompt or a policy: `Said(Role.USER)` or `Said(Role.SYSTEM)`. They are evidence.
- What the model told the user: `Answer`. It is judged.
- Other words of the model, such as its summary of earlier turns: `Said(Role.ASSISTANT)`. They are neither.
- A sub-agent's prompt, calls and answers: `scoped(items, name)`, between the parent's `Call` and its
  `Result(from_scope=name)`. Where it is logged apart, `sub_agents.woven` places it.
- Something unknown or missing that the model may have seen: `Gap`. It turns the values check off, so use it
  only where evidence is lacking.
- Anything else, such as reasoning, a client's own lines or a partial copy: `Omitted`.

An unknown block, item or role is never an error; `Malformed` is for a record that cannot be read at all. An
abandoned branch is a `Conversation` of its own, or is omitted. Make labels with `labels.labelled` or
`labels.labels_in`. Read JSON through `jsonvalues.py`, which keeps each number's spelling. Pairing calls with
results, taking structured output as the answer, the `happened` label, recognising a repeat, resuming and
judging then follow.

A conversation is known by keyed hashes of its id, its subject and its items, and an erased run leaves nothing
else. So a change to what a released format yields would let an erased conversation back in. `first_release/`
therefore reads each record again as 1.0 did, only to compute the hashes that 1.0 filed. A later change of
reading needs the same.
"""
