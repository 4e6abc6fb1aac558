import pytest

from l2q_crawl.answers.values.periods import dated


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("since Sept. 2020", {"start": "2020-09"}),
        ("09/2021 – 04/2023", {"start": "2021-09", "end": "2023-04"}),
        ("03/04/2020", {"date": "2020"}),
        ("31 February 2020", {"date": "2020"}),
        ("2014/9 - 2015.6", {"start": "2014-09", "end": "2015-06"}),
        ("$2000", {}),
        *(
            (text, {"start": "1999", "end": "2003"})
            for text in ["1999–03", "1999 - 03", "1999-'03"]
        ),
        *((text, {"start": "1999", "end": "2000"}) for text in ["1999-00", "1999/00"]),
        ("1898–02", {"start": "1898", "end": "1902"}),
        ("1998-15", {"start": "1998", "end": "2015"}),
        ("2003–7", {"start": "2003", "end": "2007"}),
        ("2009-10", {"start": "2009", "end": "2010"}),
        ("1999-03", {"date": "1999-03"}),
        ("2001-03 to 2004-05", {"start": "2001-03", "end": "2004-05"}),
        ("since 2001-03", {"start": "2001-03"}),
        ("2015–03", {"date": "2015"}),
        ("1999 - 20 papers", {"date": "1999"}),
    ],
)
def test_dates_are_as_precise_as_the_text_is_clear(text, parts):
    assert dated(text) == parts
