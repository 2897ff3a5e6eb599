quoting: code  # mrkdwn has no escape for * _ ~
entities: true
max_length: 3900  # longer messages are folded
attachments: true
threads_are_sessions: always
mention: outside_threads
edits: true
deletes: true
buttons: true
