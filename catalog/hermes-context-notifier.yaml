# The entry for plugin-catalog/ in Hermes' repository. It has not been submitted.
# The three values in angle brackets are placeholders, and Hermes refuses the entry until they are filled in.
name: hermes-context-notifier
repo: <this repository's https address>
sha: <the release's commit, 40 hexadecimal digits>
maintainer: <the account that owns the repository>
description: Warns before Hermes compacts a chat, and moves it to a fresh session when you reply "handoff".
tier: community
category: memory
version: "0.3.0"
requires_hermes: ">=0.19.0"
known_issues:
  - Hermes has no public way to move a chat, so the plugin calls private methods of the gateway. If one changes, that feature turns off and `hermes carry check` says so.
  - On a Hermes without the durable message queue, it chains into each adapter's busy handler, and holds the adapter's session guard during a handoff.
  - It makes a few calls to the chat's model to extract decisions. For a custom server, a key given to one chat, or a gateway with several profiles, it passes the agent's key back to Hermes' client.
capabilities:
  provides_tools:
    - recall_history
  provides_hooks:
    - pre_gateway_dispatch
    - pre_llm_call
    - post_api_request
    - post_llm_call
    - on_session_end
    - on_session_reset
  provides_middleware:
    - llm_execution
  requires_env: []
