import pytest
from playwright.sync_api import expect

from pages.site import SITE

VIEWS = [f"{page.path}?" for page in SITE.listed_pages] + [
    "proofs?proof=squared&step=7&",
    "?epsilon=0&chart=3&",
]
MIN_CONTRAST_SCRIPT = """() => {
  const parseColor = color => color.match(/[\\d.]+/g).map(Number)
  const getLuminance = rgb => rgb.map(v => (v /= 255) <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
    .reduce((sum, v, k) => sum + v * [0.2126, 0.7152, 0.0722][k], 0.05)
  const paper = parseColor(getComputedStyle(document.body).backgroundColor)
  const plot = [...document.querySelectorAll(".js-plotly-plot")].find(plot => plot.offsetParent)
  const washes = plot.data.map(trace => trace.fillcolor).filter(color => color?.startsWith("rgba"))
  const backgrounds = [paper, ...washes.map(parseColor).map(([r, g, b, a]) => [r, g, b].map((v, k) => a * v + (1 - a) * paper[k]))]
  return Math.min(...[...plot.querySelectorAll("text")].flatMap(text => backgrounds.map(background => {
    const [a, b] = [getLuminance(parseColor(getComputedStyle(text).fill)), getLuminance(background)]
    return Math.max(a / b, b / a)
  })))
}"""


def test_key_result_is_the_largest_text_and_is_quoted_in_the_lead(open_app):
    find_largest_text = """() => [...document.querySelectorAll(".app main *")]
      .filter(element => element.checkVisibility() && element.textContent.trim())
      .map(element => [parseFloat(getComputedStyle(element).fontSize), element.textContent])
      .sort((a, b) => b[0] - a[0])[0][1]"""
    tab = open_app()
    for link in VIEWS:
        value = tab.follow_link(link).page.locator(".key-result > b").text_content()
        assert tab.page.evaluate(find_largest_text) == value and value in tab.lead.text_content(), link
        for selector in (".app h1", ".key-terms", ".caption:visible"):
            expect(tab.page.locator(selector).first, link).to_be_in_viewport(ratio=0.99, timeout=1000)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_present_mode_fits_projector(open_app, scheme):
    tab = open_app(color_scheme=scheme).click_control("Present")
    assert tab.query == {"present": "1"} == tab.click_control("Compare", "link").query
    for link in VIEWS:
        tab.follow_link(link + "present=1")
        for element in tab.page.locator('.plot:visible, .caption:visible, [type="range"]:visible').all():
            expect(element, link).to_be_in_viewport(ratio=0.99, timeout=1000)
        texts = tab.page.locator(".plot:visible text")
        sizes = texts.evaluate_all("all => all.map(text => parseFloat(getComputedStyle(text).fontSize))")
        assert min(sizes) >= 18 and tab.page.evaluate(MIN_CONTRAST_SCRIPT) >= 4.5, link


def test_every_page_fits_phone(open_app):
    tab = open_app(screen="phone")
    for link in [*VIEWS, "?present=1", "?n=123456789012&M=1000000&delta=1.23456e-9&eta=0.201386"]:
        tab.follow_link(link)
        plot = tab.page.locator(".graph:visible")
        expect(plot, link).to_be_in_viewport(ratio=1)
        assert plot.evaluate("plot => plot._fullLayout._size.h") >= 240, link
        if "present" not in link:
            for selector in (".brand", ".app h1", ".key-result", '[type="range"]:visible'):
                expect(tab.page.locator(selector).first, link).to_be_in_viewport(ratio=1, timeout=1000)
        assert tab.page.evaluate("document.documentElement.scrollWidth") == 360, link
        overflowing = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.outerHTML)"
        assert tab.page.locator(".headline, .caption, header, .control > input").evaluate_all(overflowing) == [], link
        small = "all => all.filter(e => Math.min(e.offsetWidth, e.offsetHeight) < 44).map(e => e.outerHTML)"
        targets = tab.root.locator(":is(button, .button, summary, select, [type=range], [type=text]):visible")
        assert targets.evaluate_all(small) == [], link
    tab.follow_link("").click_control("Frontier").assert_text("is a point of the curve")
    expect(tab.page.locator(".plot:visible")).to_have_count(1)


def test_sticky_chart_covers_nothing_in_landscape(open_app):
    is_covered = """element => {
      element.scrollIntoView()
      const box = element.getBoundingClientRect()
      return !element.contains(document.elementFromPoint(box.left + box.width * 0.8, box.top + Math.min(box.height / 2, 20)))
    }"""
    tab = open_app(screen="sideways")
    for link in VIEWS:
        for element in tab.follow_link(link).page.locator(".headline:not(:empty), .panel, .caption:visible").all():
            assert not element.evaluate(is_covered), link


def test_charts_follow_theme_and_window_size(open_app):
    tab = open_app()
    light, width = tab.evaluate_on_plot("plot.layout.font.color"), tab.evaluate_on_plot("plot.layout.width")
    dark = tab.click_control("Switch between light and dark").evaluate_on_plot("plot.layout.font.color")
    assert dark != light and tab.load_url("").evaluate_on_plot("plot.layout.font.color") == dark
    assert tab.click_control("Switch between light and dark").evaluate_on_plot("plot.layout.font.color") == light
    tab.page.emulate_media(color_scheme="dark")
    tab.page.set_viewport_size({"width": 1100, "height": 720})
    tab.page.wait_for_function(
        "([ink, width, { layout } = document.querySelector('.graph')]) => layout.font.color == ink && layout.width < width",
        arg=[dark, width],
    )
