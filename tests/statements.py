"""Reports and contracts with known figures, as real PDFs."""

import functools

import pymupdf

from tests.pdfs import drawn_pdf, put, write

INCOME = """Harbour Lights, Inc.
CONSOLIDATED STATEMENTS OF OPERATIONS
(in millions, except per share data)
\t2023\t2022\t2021
Revenues:
Products\t$900\t$760\t$700
Services\t300\t240\t100
Total revenues\t1,200\t1,000\t800
Cost of revenues\t720\t650\t560
Research and development\t120\t100\t90
Selling, general and administrative\t160\t150\t190
Income (loss) from operations\t200\t100\t(40)
Interest expense\t(25)\t(20)\t(10)
Income (loss) before income taxes\t175\t80\t(50)
Income tax (expense) benefit\t(35)\t(20)\t10
Net income (loss)\t$140\t$60\t$(40)
Net income (loss) per share:
Diluted\t$1.40\t$0.60\t$(0.40)"""

ASSETS = """Harbour Lights, Inc.
CONSOLIDATED BALANCE SHEETS
(in thousands)
\tJune 30, 2023\tJune 30, 2022
Current assets:
Cash and cash equivalents\t$150,000\t$110,000
Trade receivables, net of allowances of $3 and $2\t130,000\t110,000
Inventories\t100,000\t80,000
Total current assets\t380,000\t300,000
Property and equipment, net\t520,000\t450,000
Marketable securities\t100,000\t50,000
Total assets\t$1,000,000\t$800,000"""

LIABILITIES = """\tJune 30, 2023\tJune 30, 2022
Current liabilities:
Accounts payable\t$90,000\t$70,000
Debt\t40,000\t30,000
Unearned revenue\t70,000\t50,000
Total current liabilities\t200,000\t150,000
Debt\t300,000\t290,000
Total stockholders' equity\t500,000\t360,000
Total liabilities and stockholders' equity\t$1,000,000\t$800,000"""

CASH_FLOWS = """Harbour Lights, Inc.
CONSOLIDATED STATEMENTS OF CASH FLOWS
(in millions)
\t2023\t2022\t2021
Net income (loss)\t$140\t$60\t$(40)
Depreciation and amortization\t50\t45\t40
Inventories\t(20)\t(5)\t8
Net cash provided by operating activities\t210\t130\t20
Purchases of property and equipment\t(120)\t(60)\t(30)
Net cash used in financing activities\t(50)\t(10)\t(5)"""

SEGMENTS = """Segments
Net sales by segment are as follows (in millions):
\t2023\t2022
Net sales:
Lanterns\t$800\t$700
Foghorns\t400\t300
Consolidated\t$1,200\t$1,000
Growth:
Lanterns\t14%\t17%
Foghorns\t33\t50"""

ADVERTISING = (
    "Advertising costs were $12 million, $16 million and $20 million in 2021, 2022 and 2023. "
    "Rent expense increased by $3 million to $33 million in 2023, compared with $30 million in "
    "2022. We employed 1,430 people in 2023 and 1,300 people in 2022."
)
REPORT = [INCOME, ASSETS, LIABILITIES, CASH_FLOWS, SEGMENTS, ADVERTISING]

EUROPEAN = [
    """Nordlicht AG
Consolidated income statement
in EUR thousand\tNote\t2022/23\t2021/22
Turnover\t4\t12.500,0\t10.000,0
Cost of sales\t5\t-7.500,0\t-6.500,0
Gross profit\t\t5.000,0\t3.500,0
Operating profit\t\t1.250,5\t900,0
Finance costs\t6\t-250,1\t-200,0
Profit before tax\t\t1.000,4\t700,0
Taxation\t7\t-250,1\t-210,0
Profit for the year\t\t750,3\t490,0""",
    """Nordlicht AG
Consolidated statement of financial position
in EUR thousand\t31.3.2023\t31.3.2022
Non-current assets
Property, plant and equipment\t6.000\t5.500
Trade and other receivables\t900\t800
Current assets
Inventories\t1.600\t1.400
Trade and other receivables\t1.500\t1.000
Cash and cash equivalents\t500\t1.300
Total current assets\t3.600\t3.700
Total assets\t10.500\t10.000
Non-current liabilities
Borrowings\t3.000\t3.200
Current liabilities
Borrowings\t600\t700
Trade and other payables\t1.900\t1.800
Total current liabilities\t2.500\t2.500
Total equity\t5.000\t4.300
Net assets per share\t2,50\t2,15""",
]

QUARTERLY = """Condensed Consolidated Statements of Income
(in millions)
\tThree months ended 2024\tThree months ended 2023
Revenues\t310\t280
Cost of sales\t186\t170
Operating income\t50\t40
Net income\t35\t28"""

NOTES = [
    """Earnings
(In millions, except number of shares, which are reflected in thousands)
\t2023\t2022
Net sales\t$900\t$800
Shares used in computing earnings per share:
Diluted\t15,800\t15,000""",
    "Royalties were $5, $6 and $8 million in 2021, 2022 and 2023. "
    "Repairs were $900,000 and $1.2 million in 2022 and 2023. "
    "The hedging result was $(4) million in 2022 and $10 million in 2023.",
]

CONTRACT = [
    "1. Rent. The Tenant shall pay a monthly rent of $2,500 from March 1, 2024.\n\n"
    "2. Deposit. The security deposit is $6,000. The cleaning fee is $150.\n\n"
    "3. Notice. The Tenant's notice period is thirty days, and the Landlord's is ninety (90) "
    "days.",
    "4. Termination. The Landlord may terminate this lease if the rent is unpaid.\n\n"
    "5. Pets. No pet is allowed. Pets of guests count as pets. Carpets must be kept clean.",
    "6. Access. The Landlord may enter to make repairs. Write to keys@example.org.\n\n"
    "7. Damage. The Tenant can terminate the lease if fire makes the flat unfit.",
]


def report_pdf(path, pages):
    """A page with tabs is a table, with its figures set flush right. Any other is prose."""
    return drawn_pdf(path, *(functools.partial(_paint, text) for text in pages))


def _paint(text, page):
    if "\t" not in text:
        write(page, text, pymupdf.Rect(72, 72, 540, 720))
        return
    columns = max(line.count("\t") for line in text.splitlines())
    pitch = min(130, 270 / columns)
    for at, line in enumerate(text.splitlines()):
        label, *cells = line.split("\t")
        put(page, label, 50, 80 + 15 * at, size=9)
        for place, cell in enumerate(cells, 1):
            put(page, cell, 560 - pitch * (columns - place), 80 + 15 * at, right=True, size=9)
