import pytest
from django.template import Context, Template

from game.web.template_loader import strip_whitespace

SOURCE = """
<p
  class="a"
>
  One
  {% if shown %}
    two
  {% endif %}
  {# A comment. #}
  <b>three</b>
  {{ value }}
</p>
"""


@pytest.mark.parametrize(("is_shown", "expected_word"), [(True, "two"), (False, "")])
def test_words_stay_apart_and_values_keep_their_white_space(is_shown, expected_word):
    html = Template(strip_whitespace(SOURCE)).render(Context({"shown": is_shown, "value": "a\n    b"}))
    assert html == f'<p\nclass="a">One\n{expected_word}\n<b>three</b>\na\n    b</p>'
