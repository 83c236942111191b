"""Has the real agent programs write a scripted conversation, and checks what `import` makes of their logs."""
