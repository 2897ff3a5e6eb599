quoting: lookalike  # @room pings even inside a code span
names_ping: true
max_length: 4000  # an event holds the text twice, in 64 KiB
attachments: true
threads_are_sessions: in_groups
mention: outside_threads
edits: true
deletes: true
