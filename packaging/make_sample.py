"""Draws the sample report: `python packaging/make_sample.py`. All of it is fiction."""

import pymupdf

import pagelens_resources

TITLE = "Kestrel Sound Ferries: Annual Report 2025"
WIDTH, HEIGHT, MARGIN = 595, 660, 68
NAVY, TEAL, AMBER = (0.07, 0.2, 0.33), (0.08, 0.52, 0.56), (0.95, 0.68, 0.22)
MIST, GREY, WHITE = (0.92, 0.96, 0.96), (0.38, 0.43, 0.47), (1, 1, 1)

Colour = tuple[float, float, float]


class Sheet:
    """A page that is filled from the top down."""

    def __init__(self, document: pymupdf.Document, outline: list, title: str) -> None:
        self.page = document.new_page(width=WIDTH, height=HEIGHT)
        self.number = document.page_count
        self.outline = outline
        self.y = 104.0
        self.page.draw_rect((MARGIN, 66, MARGIN + 44, 70), color=None, fill=AMBER)
        self.heading(title, level=1)
        self.page.draw_line((MARGIN, 614), (WIDTH - MARGIN, 614), color=MIST)
        label(self.page, TITLE, MARGIN, 630, 8.5, GREY)
        label(self.page, str(self.number), WIDTH - MARGIN, 630, 8.5, GREY, align=1)

    def heading(self, title: str, level: int = 2) -> None:
        size, colour = (24, NAVY) if level == 1 else (14, TEAL)
        self.y += 0 if level == 1 else 22
        label(self.page, title, MARGIN, self.y, size, colour, bold=True)
        self.outline.append([level, title, self.number, self.y - size - 12])
        self.y += size * 0.85

    def prose(self, text: str, indent: float = 0) -> None:
        room = pymupdf.Rect(MARGIN + indent, self.y, WIDTH - MARGIN, 606)
        left = self.page.insert_textbox(
            room, text, fontsize=11, lineheight=1.5, color=(0.13, 0.16, 0.19)
        )
        self.y = room.y1 - left + 8

    def steps(self, *steps: str) -> None:
        for number, step in enumerate(steps, 1):
            label(self.page, f"{number}.", MARGIN, self.y + 11.8, 11, TEAL, bold=True)
            self.prose(step, indent=20)
            self.y -= 4

    def table(self, *rows: tuple[str, ...], total: bool = False) -> None:
        step = (WIDTH - 2 * MARGIN - 150) / (len(rows[0]) - 1)
        self.y += 4
        for index, row in enumerate(rows):
            fill = NAVY if index == 0 else MIST if index % 2 == 0 else WHITE
            self.page.draw_rect((MARGIN, self.y, WIDTH - MARGIN, self.y + 26), None, fill)
            colour = WHITE if index == 0 else NAVY
            bold = index == 0 or (total and index == len(rows) - 1)
            for column, cell in enumerate(row):
                x = MARGIN + 140 + column * step if column else MARGIN + 10
                label(self.page, cell, x, self.y + 17, 10.5, colour, bold, align=bool(column))
            self.y += 26
        self.y += 20

    def figures(self, *figures: tuple[str, str]) -> None:
        step = (WIDTH - 2 * MARGIN + 12) / len(figures)
        for index, (figure, meaning) in enumerate(figures):
            x = MARGIN + index * step
            self.page.draw_rect((x, self.y + 4, x + step - 12, self.y + 84), None, MIST)
            label(self.page, figure, x + 14, self.y + 44, 22, TEAL, bold=True)
            label(self.page, meaning, x + 14, self.y + 62, 10, GREY)
        self.y += 108

    def bars(self, title: str, values: dict[str, int]) -> None:
        label(self.page, title, MARGIN, self.y + 22, 10.5, NAVY, bold=True)
        base, step = self.y + 230, (WIDTH - 2 * MARGIN) / len(values)
        for index, (name, value) in enumerate(values.items()):
            x, top = MARGIN + (index + 0.5) * step, base - 170 * value / max(values.values())
            fill = AMBER if index == len(values) - 1 else TEAL
            self.page.draw_rect((x - 26, top, x + 26, base), None, fill)
            label(self.page, f"{value:,}", x, top - 7, 10, NAVY, align=0.5)
            label(self.page, name, x, base + 16, 10, GREY, align=0.5)
        self.page.draw_line((MARGIN, base), (WIDTH - MARGIN, base), color=GREY, width=0.6)
        self.y = base + 36


def label(
    page: pymupdf.Page,
    text: str,
    x: float,
    y: float,
    size: float,
    colour: Colour,
    bold: bool = False,
    align: float = 0,
) -> None:
    """`align` is the share of the text that lies left of x."""
    font = "hebo" if bold else "helv"
    x -= align * pymupdf.get_text_length(text, font, size)
    page.insert_text((x, y), text, fontsize=size, fontname=font, color=colour)


def cover(page: pymupdf.Page) -> None:
    page.draw_rect(page.rect, None, NAVY)
    page.draw_circle((440, 380), 62, None, AMBER)
    page.draw_polyline([(120, 426), (330, 426), (304, 480), (140, 480)], None, WHITE)
    page.draw_rect((160, 396, 280, 427), None, MIST)
    page.draw_rect((196, 374, 216, 397), None, AMBER)
    for x in range(176, 270, 22):
        page.draw_circle((x, 411), 4.5, None, NAVY)
    for y, fill in ((456, (0.09, 0.38, 0.47)), (505, TEAL), (560, (0.42, 0.74, 0.74))):
        wave = page.new_shape()
        wave.draw_bezier((0, y), (200, y + 50), (380, y - 70), (WIDTH, y))
        wave.draw_polyline([(WIDTH, y), (WIDTH, HEIGHT), (0, HEIGHT), (0, y)])
        wave.finish(color=None, fill=fill)
        wave.commit()
    label(page, "Kestrel Sound Ferries", MARGIN, 160, 38, WHITE, bold=True)
    label(page, "Annual Report 2025", MARGIN, 202, 22, AMBER)
    note = "A sample for Pagelens. The cooperative, its islands and its figures are fictional."
    label(page, note, MARGIN, 628, 10, NAVY)


def year(sheet: Sheet) -> None:
    sheet.prose(
        "Kestrel Sound Ferries is a cooperative, owned by the islanders who depend on it. It was "
        "founded in 1962 with one borrowed fishing boat, and now links four islands to the "
        "mainland town of Port Ansel on every day of the year."
    )
    sheet.figures(("1,284,000", "passengers"), ("96.4%", "of sailings on time"), ("6", "vessels"))
    sheet.prose(
        "The ferries carried 1,284,000 passengers in 2025, more than in any earlier year. Most of "
        "the growth came from the new late sailing to Gull Haven, which lets islanders work or "
        "study on the mainland and still sleep at home."
    )
    sheet.heading("Our people")
    sheet.prose(
        "At the end of the year the cooperative employed 214 people, of whom 138 work at sea. "
        "Twelve apprentices joined the deck and engine crews. Any resident of the islands may "
        "become a member for a single payment of $25, and each member has one vote."
    )
    sheet.heading("Weather and safety")
    sheet.prose(
        "Storms cancelled 143 sailings, nearly all of them in January and February. Sailings stop "
        "when the wind is above 45 knots. No passenger was seriously hurt during the year."
    )


def routes(sheet: Sheet) -> None:
    sheet.prose(
        "Every route starts at Port Ansel. The crossing to Gull Haven is the busiest, and the "
        "crossing to Far Skerry is the longest and the most exposed to the weather."
    )
    sheet.table(
        ("Route", "Minutes", "Adult fare", "Passengers"),
        ("Gull Haven", "20", "$4.50", "612,000"),
        ("Tern Island", "35", "$6.00", "371,000"),
        ("Bramble Holm", "50", "$8.50", "208,000"),
        ("Far Skerry", "95", "$14.00", "93,000"),
    )
    sheet.heading("Fares")
    sheet.prose(
        "Children under twelve travel free, as do bicycles and dogs. Members pay half the adult "
        "fare. A season ticket for all routes costs $640 a year. Fares will not rise before 2027."
    )
    sheet.heading("Timetable")
    sheet.prose(
        "The first ferry leaves Port Ansel at 5:40 in the morning, and the last at 11:15 at "
        "night. From November to March, Far Skerry has two sailings a day instead of four."
    )


def fleet(sheet: Sheet) -> None:
    sheet.prose(
        "The first electric ferry, the Silver Petrel, entered service in April 2025. It carries "
        "320 passengers and recharges in nine minutes while they board. It was built at the "
        "Tern Island yard and cost $11.2 million."
    )
    sheet.bars(
        "Diesel used by the fleet, in thousands of litres",
        {"2021": 2140, "2022": 2095, "2023": 1980, "2024": 1870, "2025": 1410},
    )
    sheet.heading("What comes next")
    sheet.prose(
        "A second electric ferry is due in the autumn of 2027, when the oldest vessel, the Grey "
        "Heron, will retire after 41 years. The cooperative aims to stop using diesel by 2034."
    )


def accounts(sheet: Sheet) -> None:
    sheet.prose(
        "Income grew faster than costs, chiefly because the fleet burned less fuel. The accounts "
        "below are in thousands of dollars."
    )
    sheet.table(
        ("Item", "2025", "2024"),
        ("Passenger fares", "7,420", "6,810"),
        ("Freight and vehicles", "5,160", "4,930"),
        ("Public service grant", "3,900", "3,900"),
        ("Total income", "16,480", "15,640"),
        ("Wages", "10,270", "9,840"),
        ("Fuel and electricity", "2,050", "2,480"),
        ("Repairs and harbour dues", "2,910", "2,760"),
        ("Total costs", "15,230", "15,080"),
        ("Surplus", "1,250", "560"),
        total=True,
    )
    sheet.heading("Where the surplus goes")
    sheet.prose(
        "The members voted to put $900,000 towards the second electric ferry. The remaining "
        "$350,000 will rebuild the pier at Bramble Holm, which was damaged in the February storm."
    )


def travelling(sheet: Sheet) -> None:
    sheet.prose("Foot passengers need no booking. Cars and vans should be booked a day ahead.")
    sheet.heading("How to claim a refund")
    sheet.steps(
        "Keep your ticket, and note the time of the sailing that was late or cancelled.",
        "Ask for the blue claim form at any ticket office, or from the crew on board.",
        "Hand in the form with your ticket within 28 days of the journey.",
        "Choose between a refund to your card and a voucher worth ten percent more.",
    )
    sheet.y += 6
    sheet.prose("Refunds are paid within five working days, for any delay of over 30 minutes.")
    sheet.heading("Access")
    sheet.prose(
        "Every vessel has a step-free lounge and a hearing loop. The ramp at Far Skerry is steep "
        "at low tide, so wheelchair users should tell the crew before they sail."
    )
    sheet.heading("Lost property")
    sheet.prose(
        "Things left on board are kept at the Port Ansel ticket office for three months. This "
        "year they included 412 umbrellas, 96 hats and one tuba."
    )


def main() -> None:
    document = pymupdf.open()
    outline: list = []
    cover(document.new_page(width=WIDTH, height=HEIGHT))
    for title, fill in {
        "The year in brief": year,
        "Routes and fares": routes,
        "A cleaner fleet": fleet,
        "Accounts": accounts,
        "Travelling with us": travelling,
    }.items():
        fill(Sheet(document, outline, title))
    document.set_toc(outline)
    document.set_metadata({"title": TITLE})
    target = pagelens_resources.FOLDER / "sample.pdf"
    document.save(target, garbage=4, deflate=True, clean=True, no_new_id=True)


if __name__ == "__main__":
    main()
