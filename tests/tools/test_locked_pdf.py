from pathlib import Path

import pytest
from matplotlib.figure import Figure
from pypdf import PdfWriter

from support.checking import library, look_up, number


@pytest.mark.parametrize("algorithm", ["AES-128", "AES-256"])
async def test_an_encrypted_pdf_that_opens_with_no_password_is_read(algorithm):
    figure = Figure()
    figure.text(0.1, 0.5, "Mali has an area of 55 sq km.")
    figure.savefig("plain.pdf")
    locked = PdfWriter(clone_from="plain.pdf")
    locked.encrypt(user_password="", owner_password="the publisher's", algorithm=algorithm)
    Path("docs").mkdir()
    locked.write("docs/Mali.pdf")
    area = number("area", "What is its area?", "sq km")
    assert (await look_up(library("Nothing of note."), "Mali", area, 55)).answer == 55
