import json

from extractor import is_extraction
from hermes_context_notifier.host import AUXILIARY_TASK
from support import PluginRig

CAP = 6000


def billed(requests):
    """Tokens and dollars, as the provider would count them."""
    prompt, output = map(sum, zip(*(request.counts() for request in requests), strict=True))
    cached = sum(request.reply.cached_tokens for request in requests)
    usd = ((prompt - cached) * 2 + cached + output * 10) / 1e6
    return {"tokens": prompt + output, "usd": round(usd, 6), "unpriced_tokens": 0}


def test_the_figures_are_the_providers_and_the_cap_holds_until_the_next_day():
    with PluginRig(settings={"daily_tokens": CAP}, config={"timezone": "Pacific/Pago_Pago"}, start=False) as r:
        r.model.listed = {"pricing": {"prompt": "0.000002", "completion": "0.00001", "cache_read": "0.000001"}}
        r.config["auxiliary"][AUXILIARY_TASK] = {"model": "rig-model", **r.model.config()["model"]}
        r.configure()
        r.start()
        chat = r.new_dm()

        def calls():
            return list(filter(is_extraction, r.model_requests))

        def decided():
            return [sentence for (sentence,) in r.state("select sentence from decisions order by number")]

        for number in range(6):
            text = f"Decided: otter rule {number} holds\nThe locker of walrus {number} is blue. " + "word " * 700
            r.say(chat, text, prompt_tokens=20_000, cached_tokens=15_000)
        r.hand_off(chat)
        r.wait_for(lambda: r.state("select 1 from ledger_progress where needs"))
        first_day = calls()
        assert 0 < billed(first_day)["tokens"] <= CAP and 0 < len(decided()) < 6

        r.restart()
        assert "walrus 5" in r.prompt(chat, "What colour is the locker of walrus 5?")
        (status,) = r.tell(chat, "handoff status")
        assert "Extraction has reached the daily cap of 6,000 tokens." in status and calls() == first_day
        chats = billed([request for request in r.model_requests if not is_extraction(request)])
        assert f"(${chats['usd']:.2f}), of which the plugin added about" in status

        r.restart({"timezone": "Pacific/Kiritimati"})  # where it is always a later day
        r.wait_for(lambda: len(decided()) == 6)
        assert decided() == [f"otter rule {number} holds" for number in range(6)]
        listing = json.loads(r.carry("list", "--json").stdout)
        spent, (second, first) = listing["conversations"][0]["spent"], listing["spending"]["days"].values()
        assert spent["chat"] == first["chat"] == chats and first["extraction"] == billed(first_day)
        # Before its first turn, Hermes has not asked this server for prices, and the plugin never does.
        later = billed(calls()[len(first_day) :])["tokens"]
        assert second["extraction"] == {"tokens": later, "usd": None, "unpriced_tokens": later}
        assert spent["extraction"] == billed(first_day) | {
            "tokens": billed(calls())["tokens"],
            "unpriced_tokens": later,
        }
        assert 1000 < spent["added_tokens"] < r.last_turn().counts()[0]
        assert listing["spending"]["used_today"] == second["extraction"]["tokens"] <= CAP
        assert r.blocked == [] and r.our_warnings() == []
