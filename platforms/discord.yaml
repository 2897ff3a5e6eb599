quoting: backslash
max_length: 1900  # of 2,000
attachments: true
threads_are_sessions: in_groups
metadata: {non_conversational: true}  # or the adapter's history backfill would stop at our message
mention: outside_threads
edits: true
deletes: true
buttons: true
