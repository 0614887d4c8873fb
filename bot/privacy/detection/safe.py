"""What the work depends on and is never personal. It is masked before a recognizer could mistake it."""

from bot.privacy.detection.text import END, START, pattern

REFERENCES = pattern(r"""
      \[ [a-z]+ (?:_[a-z]+){0,5} _\d{1,6} \]                    # a placeholder
    | <[@\#] [a-z0-9]{2,15} (?=[|>])                            # a Slack user or channel
    | <!subteam\^ [a-z0-9]{2,15}
""")

SHOP_IDS = pattern(rf"""{START} (?:
      \#? w\d{{7}}                                              # an order
    | (?:credit_card|debit_card|gift_card|store_credit|paypal) _\d+
    | 1z (?:[ -]?[a-z0-9]){{16}}                                # UPS
    | 9[1-5]\d\d (?:[ ]\d{{4}}){{4}} (?:[ ]\d{{2,4}}){{0,2}}    # USPS, in groups
    | (?-i: [UW] (?=[A-Z]{{0,9}}\d) [A-Z0-9]{{9,10}} )          # a Slack user
) {END}""")

CODES_DATES_AND_AMOUNTS = pattern(rf"""{START} (?:
      (?:ord|order|rma|ret|inv|sku|tkt|ticket|ref|case|txn) (?:-[a-z0-9]{{1,16}}){{0,3}} -\d{{3,16}}
    | [$€£¥￥] [ ]? \d{{1,9}} (?:[,.]\d{{2,3}}){{0,4}}
    | (?<!\d[-./]) (?:
          (?:19|20)\d\d ([-./]) [01]?\d \1 [0-3]?\d
        | [0-3]?\d ([-./]) [0-3]?\d \2 (?:19|20)\d\d
        | [0-3]?\d / [0-3]?\d / \d\d
        | [0-2]?\d : [0-5]\d (?::[0-5]\d)? (?:[ ]?[ap]m)?
      ) (?![-./]\d)
) {END}""")
