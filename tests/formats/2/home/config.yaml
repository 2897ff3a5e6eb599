model:
  default: rig-model
  context_length: 200000
  switch_context_confirm_tokens: 0
  provider: custom
  base_url: @MODEL@/v1
plugins:
  enabled:
  - hermes-context-notifier
  entries:
    hermes-context-notifier:
      settings:
        notices: true
        tidy: true
        language: en
        basis: wall
        start: 45
        step: 10
        words:
        - weiter
        auto_at: 90
        carry_budget: 20
        read: seeded
        export_in_groups: true
        continuity: true
        continuity_scope: conversation
        continuity_after_new: true
        continuity_min_characters: 60
        continuity_exchanges: 3
        continuity_message_characters: 500
        extract: every_turn
        keep_days: 36500
        platforms:
          slack:
            basis: window
            read: full
            continuity_scope: platform
            extract: 'off'
          discord:
            notices: false
            continuity: false
            extract: pressure
