quoting: lookalike  # @room pings even inside a code span
entities: true
names_ping: true
max_length: 4000  # an event holds the text twice, in 64 KiB
attachments: true
mention: outside_threads
