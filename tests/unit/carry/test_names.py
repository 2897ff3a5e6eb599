import pytest

from hermes_context_notifier.carry.excerpts import defines, names_in


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("call parse_args, then getUser", {"parse_args", "getUser"}),
        ("see src/my-app/index.test.ts and README.md.", {"index.test.ts", "README.md"}),
        ("größe_neu steht in übersicht.py", {"größe_neu", "übersicht.py"}),
        ("port 8080, error E1101, 42 times", {"8080", "E1101"}),
        ("class Parser(Base):", {"Parser"}),
        ("response.json() from example.com, in plain words", set()),
    ],
)
def test_a_name_is_what_cannot_be_guessed(text, names):
    assert names_in(text) == names


def test_a_definition_is_told_from_a_sentence_with_its_keyword():
    assert defines("func (s *Server) Listen(port int) error {")
    assert not defines("this class of errors is rare")
