import random
from urllib.parse import parse_qsl

import pytest

from pages.site import SITE
from tests.app.client import Client

# Links of format 1 (docs/links.md). Every later release must read them to the same values: add, never edit.
FORMAT_1 = {
    "": "n=7211&M=6&delta=1e-9&epsilon=0.02&eta=0.3&B=0.7&r_star=0.1&sharp=1&target=0.2&against=B&pin=n:500,sharp:0",
    "tolerance": "n=9&M=3&delta=0.2&epsilon=0&r_star=0&target=0.4&risks=0.2, 0.1&pick=2&versus=delta&pin=M:4",
    "compare": "n=80&M=5&delta=0.1&epsilon=0.01&eta=0.5&B=1&r_star=0.25&sharp=1&pin=eta:0.25",
    "selection": "n=50&M=9&delta=0.1&epsilon=0.01&r_star=0.2&situation=spread&gap=0.1&spread=0.4&seed=3&band=single&truth=0",
    "proofs": "n=5&M=2&delta=0.1&epsilon=0&eta=0.5&r_star=0&proof=squared&step=3&table=0.3_0_1~0.5_1_1&gap=0.2&seed=1",
    "your_data": "delta=0.01&model=best",
    "models": "n=50&M=6&noise=0.2&train=30&family=kernels&shape=step&seed=1&fit_seed=2&truth=1&training=1",
    "solver": "rule=budget&evaluations=9&start=3&threshold=0.01&budget=7&requested_gap=0.02&examples=500&seed=1",
    "assumptions": "scenario=unbounded&rival_gap=0.1&tolerance=0.1&oracle_risk=0.2&copies=5&loss_size=100&flippers=50&samples=9&fix=1",
    "averaging": "n=50&M=6&noise=0.2&train=30&family=kernels&shape=line&seed=1&fit_seed=2&solver_gap=0.001",
    "homework": "assignment=Week 2&p3=0&solutions=0&student=1&variant=123",
}

# The links that release 1.0's manual gave, and the numbers that it quoted for each.
MANUAL_1 = {
    "selection?situation=useless&n=200&M=1000&delta=0.05&epsilon=0&seed=6&truth=0&present=1": [],
    "selection?situation=useless&n=200&M=1000&delta=0.05&epsilon=0&seed=6&band=single&present=1": ["0.0960", "0.3859"],
    "tolerance?epsilon=0.03&risks=0.21,0.17,0.24&pick=1&chart=2&present=1": ["0.0400", "0.3702", "does not qualify"],
    "proofs?proof=hoeffding&epsilon=0.02&delta=0.05&step=1&present=1": ["0.34", "0.36", "0.6919"],
    "tolerance?n=200&M=8&delta=0.05&epsilon=0.01&r_star=0&present=1": ["115,367"],
    "selection?situation=hardest&n=200&M=8&delta=0.05&epsilon=0&r_star=0.3&chart=2&present=1": ["2.10"],
    "proofs?proof=squared&n=200&M=8&delta=0.05&epsilon=0.02&eta=0.25&r_star=0.3&gap=0.05&seed=6&step=1&present=1": ["0.0267"],
    "?n=500&M=5&delta=0.1&epsilon=0&eta=0.5&B=0.5&r_star=0.05&sharp=0&chart=2&present=1": ["0.1917"],
    "compare?n=500&M=5&delta=0.1&epsilon=0&eta=0.25&B=0.5&r_star=0.05&sharp=0&present=1": ["from 80 to 6,749"],
    "tolerance?n=200&M=8&delta=0.05&epsilon=0.01&r_star=0&target=0.05": ["7,211"],
    "tolerance?n=1000&M=4&delta=0.1&epsilon=0.005&r_star=0&target=0.12": ["Models allowed 37"],
    "?n=500&M=5&delta=0.1&epsilon=0.01&eta=0.25&B=0.5&r_star=0.05&sharp=0": ["0.2014", "0.1429"],
    "?n=500&M=5&delta=0.1&epsilon=0&eta=0.25&B=0.5&r_star=0.05&sharp=0&target=0.03": ["0.0333"],
    "selection?situation=ties&n=200&M=8&delta=0.05&epsilon=0.01&r_star=0.3&gap=0.05": ["57.5%"],
    "your_data?delta=0.05&model=best": ["0.1224"],
}  # fmt: skip


@pytest.mark.parametrize("path", FORMAT_1)
def test_format_1_links_keep_their_values(path):
    client, query = Client(f"{path}?{FORMAT_1[path]}"), dict(parse_qsl(FORMAT_1[path]))
    pinned = set(query.pop("pin", "").split(","))
    assert client.get_text("notices") == ""
    assert {key: client.values[key] for key in query} == query
    assert pinned <= set(client.values.get("pin", "").split(","))


@pytest.mark.parametrize("link", MANUAL_1)
def test_released_manual_links_keep_numbers_and_chart(link):
    client = Client(link)
    assert client.get_text("notices") == "" and client.view["selected_chart"] == (2 if "chart=2" in link else 1)
    assert [number for number in MANUAL_1[link] if number not in client.all_text] == []


@pytest.mark.parametrize(
    ("key", "text"),
    [("n", "abc"), ("n", "2.5"), ("n", ""), ("eta", "1"), ("delta", "0"), ("delta", "nan"), ("M", "1e99"), ("B", "1/0")]
    + [("sharp", "maybe"), ("against", "x"), ("pin", "n:0"), ("pin", "z"), ("present", "2"), ("n", "1" * 10**5)],
    ids=lambda text: text[:9],
)
def test_invalid_value_warns_and_keeps_other_values(key, text):
    client = Client(**{key: text}, r_star=0.2)
    assert client.slots["notices"].count("<p") == 1 and f"link’s {key} was not used" in client.get_text("notices")
    assert client.values == Client(r_star=0.2).values


@pytest.mark.parametrize(
    ("name", "expected"), [("detla", "delta"), ("epsilom", "epsilon"), ("rstar", "r_star"), ("δ", "delta")]
)
def test_unknown_key_suggests_closest_key(name, expected):
    assert f"“{name}” was not used: no setting has that name. Did you mean {expected}?" in Client(
        **{name: 0.01}
    ).get_text("notices")


@pytest.mark.parametrize(
    "query", ["n=9&amp;delta=0.01", "N=9&Delta=0.01", "n=9&amp;amp;DELTA=0.01&utm_source=x&fbclid=y&_ga=1&"]
)
def test_parse_query_normalizes_keys(query):
    client = Client(f"?{query}")
    assert (client.values["n"], client.values["delta"], client.get_text("notices")) == ("9", "0.01", "")


def test_conflicting_keys_warn():
    client = Client("?m=7&M=6")
    assert client.values["M"] == "6" and "“m” was not used" in client.get_text("notices")


@pytest.mark.parametrize("edit", [{"M": 6}, {"chart": 2}])
def test_edit_clears_warnings(edit):
    client = Client("?detla=0.01&n=x&B=0.7").set_values(**edit)
    assert (
        client.get_text("notices") == "" == Client(f"?{client.query}").get_text("notices")
        and client.values["B"] == "0.7"
    )


def test_invalid_pin_field_keeps_other_fields():
    client = Client("?pin=n:0,M:10")
    assert (
        "for n, “0” is not" in client.get_text("notices")
        and "With M = 10, the pinned bound is 0.1540" in client.all_text
    )


def test_partial_pin_ignores_later_edits():
    client = Client("?pin=n:500,M:5,delta:0.1,epsilon:0.01,r_star:0.05")
    frames = client.prefetch_frames("eta")
    assert all("pinned bound is 0.1453" in frames[eta]()["slots"]["caption"] for eta in ("0.01", "0.9"))
    assert (
        "With η = 0.25, B = 0.5, the pinned bound is 0.1453"
        in Client(f"?{client.set_values(eta=0.6).set_values(B=2).query}").all_text
    )
    assert "pinned excess is 0.0953" in Client(f"compare?{client.query}").all_text


def test_initial_values_apply_only_to_links_without_values():
    assert Client("tolerance?present=1").values["pick"] == "worst" == Client("tolerance").set_values(n=9).values["pick"]
    assert Client("tolerance").set_values(chart=2).query == "chart=2"
    assert Client("tolerance?n=9").values["pick"] == "1"
    assert "pick=worst" in Client("?n=9").slots["pages"]


def test_rejected_edit_keeps_values_and_is_escaped():
    client = Client("tolerance?n=9")
    before = client.values
    client.set_values(risks='"><script>')
    assert client.values == before and "<script>" not in str(client.slots)
    assert 'data-text="&quot;&gt;&lt;script&gt;"' in client.slots["controls"]
    assert '“"><script>” is not a number. Still using 0.21, 0.17, 0.24.' in client.errors


@pytest.mark.parametrize("page", SITE.pages, ids=lambda page: page.title)
def test_session_validates_request_fields(page):
    """Junk in every field, beside values that are valid_fields enough to reach the code behind it."""
    choose = random.Random(0).choice
    invalid_values = [
        None,
        7,
        "",
        "nan",
        "http://[",
        "\ud800",
        [],
        ["n"],
        {"delta": "-1"},
        {"delta": 5},
        {"zzz": "1"},
        {"steps": [1]},
    ]
    valid_fields = {
        "set": {"delta": "2"},
        "prefetch": "delta",
        "current_stop": "0.1",
        "cached_stops": "0.1",
        "answer_field": "feedback-0-0",
        "text": "1",
    }
    valid_fields |= {
        "id": "1",
        "share": True,
        "base_url": "https://example.org",
        "export": "1",
        "format": "csv",
        "draft": {},
        "current_lesson": 1,
    }
    client, answered = Client(page.path, delta=0.05), set()
    before = client.values
    for _ in range(90):
        request = {
            key: choose([value, choose(invalid_values)])
            for key, value in valid_fields.items()
            if choose([True, True, False])
        }
        reply = client.send_request(choose([request] * 5 + invalid_values[1:3]))
        answered |= {key for key in reply if reply[key]} | set(reply["slots"])
        assert client.values == before
    assert answered >= {"prefetch", "share", "feedback-0-0", "draft-link", "notices"}
    assert ("export" in answered) == bool(client.view["charts"])


def test_hidden_values_of_two_pages_coexist():
    selection = Client("selection?situation=useless&M=40").set_values(truth=0)
    models = Client(f"models?{selection.query}&shape=step").set_values(n=50)
    back = Client(f"selection?{models.query}").set_values(truth=1)
    assert (back.values["situation"], back.values["M"]) == ("useless", "40")
    assert Client(f"models?{back.query}").values["shape"] == "step"


def test_warning_omits_hidden_value():
    notice = Client("selection?truth=0&situation=x").get_text("notices")
    assert "situation was not used" in notice and "Showing" not in notice


def test_edit_overrides_hidden_value():
    client = Client("selection?situation=useless&M=40&truth=0").set_values(n=60).set_values(M=7)
    assert "sealed=" in client.query and "M=" not in client.query
    assert client.values["M"] == "7" == Client(f"selection?{client.query}").values["M"]


def test_every_invalid_value_gets_a_warning():
    keys = ["n", "M", "delta", "epsilon", "eta", "B", "r_star", "sharp", "against"]
    notices = Client(**dict.fromkeys(keys, "x")).get_text("notices")
    assert [key for key in keys if f"link’s {key} was not used" not in notices] == []
    assert "40 more" in Client(**{f"unknown{index}": 1 for index in range(100)}).get_text("notices")


def test_suggestions_are_keys_of_the_current_page():
    assert "Did you mean situation?" in Client("selection?situaton=ties").get_text("notices")
    assert "Did you mean" not in Client("compare?situaton=ties").get_text("notices")


def test_unknown_page_opens_home_page_with_warning():
    client = Client("tolerence?n=9")
    assert "no page “tolerence”, so this is Trade-off. Did you mean /tolerance?" in client.get_text("notices")
    assert client.values["n"] == "9" and client.get_text("title") == "Trade-off"


@pytest.mark.parametrize("path", ["models", "selection", "proofs"])
def test_random_seed_differs_between_devices_and_survives_reload(path):
    clients = [Client(f"{path}?seed=random") for _ in range(3)]
    assert len({client.values["seed"] for client in clients}) == 3
    client = clients[0]
    assert client.get_text("notices") == "" and "random" not in client.query and "device" not in client.link
    assert Client(f"{path}?{client.query}").values == client.values
    sticky = client.send_request(None)["confirmed"]["sticky"]
    assert Client(f"{path}?seed=random&n=7", **sticky).values["seed"] == client.values["seed"]


def test_random_seed_edit_draws_a_new_seed_each_time():
    client = Client("models?seed=random")
    assert len({client.set_values(seed="random").values["seed"] for _ in range(3)}) == 3
    assert f"seed={client.values['seed']}" in client.query
