name: hermes-context-notifier
version: 0.3.0
description: Warns before Hermes compacts a chat, and moves it to a fresh session when you reply "handoff".
author: The hermes-context-notifier developers
license: MIT
kind: standalone
python_runtime: external  # it needs nothing that Hermes lacks, so there is nothing to install
requires_hermes: ">=0.19.0"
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
# A setting with no type is a text field, and takes 70, "70%" or a bare `off` without a warning from Hermes.
config_schema:
  notices: {type: bool, default: true, description: "Notices, on the platforms that the manual lists"}
  tidy: {type: bool, default: true, description: "Each notice replaces the one before"}
  language: {description: "The language of what a chat sees, such as de. Empty: Hermes' own"}
  basis: {choices: [wall, window], default: wall, description: "Percentages are of where Hermes compacts, or of the window"}
  start: {default: 50, description: "Percent of the first notice, 1 to 100"}
  step: {default: 5, description: "Percent between notices, 1 to 50"}
  words: {default: handoff, description: "Words that start a handoff, separated by commas"}
  auto_at: {default: "off", description: "Percent, 10 to 100, at which every chat hands off unasked"}
  carry_budget: {default: 15, description: "Percent, 1 to 50, that a new session may start with"}
  read: {choices: [seeded, full], default: seeded, description: "With full, a new session also reads the whole export"}
  export_in_groups: {type: bool, default: false, description: "Allow handoff export and brief outside direct messages"}
  continuity: {type: bool, default: true, description: "Write and read continuity files"}
  continuity_scope:
    choices: [conversation, platform]
    default: conversation
    description: "With platform, everyone on a platform shares one file. Only for an agent with a single user"
  continuity_after_new: {type: bool, default: false, description: "A session begun with /new gets the last exchanges"}
  continuity_min_characters: {default: 300, description: "The size from which an exchange is recorded, 0 to 100000"}
  continuity_exchanges: {default: 4, description: "How many exchanges are kept, 1 to 50"}
  continuity_message_characters: {default: 2000, description: "How much of each message is kept, 100 to 10000"}
  recall: {type: bool, default: true, description: "Give the agent earlier passages that bear on each message"}
  extract: {choices: [pressure, every_turn, "off"], default: pressure, description: "When a model extracts decisions"}
  daily_tokens: {default: "off", description: "The most tokens that extraction may use in a day"}
  keep_days: {default: "off", description: "Remove exports and state that have been unused for so many days"}
  platforms: {type: dict, description: "The same settings for single platforms, under each one's name"}
