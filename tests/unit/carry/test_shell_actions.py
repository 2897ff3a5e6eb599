from hermes_context_notifier.carry.shell import code_acts


def test_a_urllib_request_acts_only_with_a_body():
    assert code_acts("urlopen(Request(url, data=body))")
    assert not code_acts("data = urlopen(url).read()")
