name: hermes-context-notifier
version: 0.1.0
description: Warns before Hermes compacts a chat, and moves it to a fresh session when you reply "handoff".
author: The hermes-context-notifier developers
license: MIT
kind: standalone
python_runtime: external  # it needs nothing that Hermes lacks, so there is nothing to install
provides_hooks:
  - pre_gateway_dispatch
  - pre_llm_call
  - post_api_request
  - post_llm_call
  - on_session_end
  - on_session_reset
provides_middleware:
  - llm_execution
provides_tools:
  - recall_history
