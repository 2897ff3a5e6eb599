quoting: lookalike  # one piece of Markdown makes the whole message Markdown, and <at> pings
max_length: 7000  # the adapter splits at 8,000
attachments: true
reply: in_threads  # a thread is reached only by replying to a message in it
mention: in_groups
quotes_open_threads: true
edits: true
