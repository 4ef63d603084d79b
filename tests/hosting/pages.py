"""What a working installation serves."""

import re


def assert_serves_the_styled_page(visitor):
    page = visitor.get("")
    assert page.status_code == 200
    origin = re.match(r"http://[^/]+", visitor.base_url)[0]
    files = re.findall(r'<(?:script|link)[^>]* (?:src|href)="([^"]+)"', page.text)
    assert any(re.search(r"/assets/.*\.css", address) for address in files)
    for address in files:
        response = visitor.get(origin + address)
        assert response.status_code == 200, address
        assert "html" not in response.headers["Content-Type"], address
    assert visitor.get("_dash-layout").json()["props"]
