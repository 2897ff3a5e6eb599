"""The settings that plugin.yaml declares, for the hosts that show a form."""

from typing import get_args

import yaml

from hermes_context_notifier.state.settings import KEYS, Settings
from support import CHECKOUT

SCHEMA = yaml.safe_load((CHECKOUT / "plugin.yaml").read_text())["config_schema"]


def test_it_declares_every_setting_with_its_default():
    assert list(SCHEMA) == [*KEYS, "platforms"] and all(spec["description"] for spec in SCHEMA.values())
    declared = Settings.model_validate({key: spec["default"] for key, spec in SCHEMA.items() if "default" in spec})
    assert declared == Settings(notices=True)  # as on every platform that the form's value applies to


def test_only_a_switch_has_a_type_since_hermes_warns_of_any_other_spelling():
    for key, field in Settings.model_fields.items():
        choices = [each for each in get_args(field.annotation) if isinstance(each, str)]
        assert SCHEMA[key].get("type") == ("bool" if field.annotation is bool else None), key
        assert SCHEMA[key].get("choices", []) == choices, key
