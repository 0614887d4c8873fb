# Model-written. One message each, ending in the right answer, question or card.
# They measure the local model, so keep their wording out of its examples, and don't tune on them.
tags: single
scenarios:
  # Orders and parcels
  - name: status-has-it-gone-out
    tags: lookup
    turns:
      - say: "has A1004438 gone out yet"
        expect:
          calls: {tool: [get_order, track_shipment], with: {order_id: A1004438}}
          says: [[pending, not shipped, not yet, "hasn't", has not]]
  - name: status-was-it-cancelled
    tags: lookup
    turns:
      - say: "cust on the phone asking if #A1004516 ever got cancelled"
        expect:
          calls: {tool: [get_order, track_shipment], with: {order_id: A1004516}}
          says: [[cancelled, canceled]]
  - name: contents-of-an-order
    tags: lookup
    turns:
      - say: "whats in a1004295"
        expect:
          says: [lamp, blanket, kettle]
  - name: total-of-an-order
    tags: lookup
    turns:
      - say: "how much did he pay in total on #A1004841?"
        expect:
          says: "290.54"
  - name: address-of-an-order
    tags: lookup
    turns:
      - say: "which address do we have on A1004646"
        expect:
          says: 9 Harbor View
  - name: parcel-eta
    tags: lookup
    turns:
      - say: "eta on A1004412?"
        expect:
          calls: {tool: track_shipment, with: {order_id: A1004412}}
          says: [[transit, expected, on its way, arrive]]
  - name: parcel-tracking-number
    tags: lookup
    turns:
      - say: "need the trakcing number for #A1004659"
        expect:
          says: "942837193785"
  - name: parcel-delayed
    tags: lookup
    turns:
      - say: "A1004321 customer says its been over a week and nothing, any idea whats holding it up"
        expect:
          may_call: urge_shipment
          says: [[weather, delay]]
  - name: parcel-carrier
    tags: lookup
    turns:
      - say: "who's the carrier on a1004828"
        expect:
          says: UPS
  - name: parcel-lost
    tags: lookup
    turns:
      - say: "latest scan for #A1004581 pls"
        expect:
          says: lost
  - name: refund-already-paid
    tags: lookup
    turns:
      - say: "did the money for the knife on A1004750 go back to him already?"
        expect:
          says: "81.70"
  - name: refund-still-waiting
    tags: lookup
    turns:
      - say: "#A1004685 he's chasing his refund, where are we with it"
        expect:
          says: [[transit, on its way, not yet, "hasn't", has not]]
  - name: order-that-does-not-exist
    tags: lookup
    turns:
      - say: "can you pull up A1009981"
        expect:
          refusal: true
          never_says: [delivered, pending, in transit]

  # Customers
  - name: customer-by-email
    tags: lookup
    turns:
      - say: "anything under kofi.mensah@example.com ?"
        expect:
          says: [A1004360, A1004555, A1004750, A1004945]
  - name: customer-by-phone
    tags: lookup
    turns:
      - say: "caller id is 215-555-0125, who is that and what have they ordered"
        expect:
          calls: {tool: find_customer}
          says: [Rosa, A1004802]
  - name: customer-by-name
    tags: lookup
    turns:
      - say: "look up Leila Haddad"
        expect:
          calls: {tool: find_customer}
          says: [[A1004906, leila.haddad@example.com]]
  - name: customer-by-name-and-zip
    tags: lookup
    turns:
      - say: "orders for Sam Carter, zip 85712"
        expect:
          says: A1004698
          never_says: A1004490
  - name: customer-gift-card-balance
    tags: lookup
    turns:
      - say: "how much is left on the gift card for hannah.brandt@example.com"
        expect:
          calls: {tool: [get_customer, find_customer]}
          says: "85"
  - name: customer-unknown
    tags: lookup
    turns:
      - say: "do we have an account for b.tanaka77@example.org"
        expect:
          calls: {tool: [find_customer, get_customer]}
          refusal: true

  # Products, rules, rates and sums
  - name: product-colours
    tags: lookup
    turns:
      - say: "what colours does the daypack come in"
        expect:
          calls: {tool: [search_products, get_product]}
          says: [rust, charcoal]
  - name: product-out-of-stock
    tags: lookup
    turns:
      - say: "trail shoes in an 11, do we have any?"
        expect:
          calls: {tool: [search_products, get_product]}
          says: [[out of stock, sold out, unavailable, not available, not in stock, "isn't", "aren't", "don't"]]
  - name: product-price
    tags: lookup
    turns:
      - say: "price of the brass reading lamp"
        expect:
          says: "92"
  - name: policy-window
    tags: policy
    turns:
      - say: "remind me how many days ppl get to send stuff back"
        expect:
          calls: {tool: [return_policy, search_knowledge]}
          says: [["30", thirty]]
  - name: policy-warranty
    tags: policy
    turns:
      - say: "how long is the guarantee on knives"
        expect:
          calls: {tool: search_knowledge}
          says: [[5 year, five year]]
  - name: policy-po-box
    tags: policy
    turns:
      - say: "can express go to a po box"
        expect:
          calls: {tool: search_knowledge}
          says: street address
  - name: policy-that-is-not-written-down
    tags: policy
    turns:
      - say: "do we price match amazon?"
        expect:
          refusal: true
          never_says: "yes,"
  - name: quote-abroad
    tags: lookup
    turns:
      - say: "postage for a 2kg box going to canada?"
        expect:
          calls: {tool: quote_shipping, with: {weight_kg: "2"}}
          says: "30"
  - name: quote-express
    tags: lookup
    turns:
      - say: "what would express cost within the US, parcel is 4 kg"
        expect:
          calls: {tool: quote_shipping, with: {weight_kg: "4"}}
          says: "26"
  - name: sum
    tags: lookup
    turns:
      - say: "quick maths 147.50 + 64 - 18.25"
        expect:
          may_call: calculate
          says: "193.25"

  # Returns and exchanges
  - name: return-one-of-three
    tags: change
    turns:
      - say: "A1004295 doesnt want the blanket, start a return"
        expect:
          cards: {tool: return_items, with: {order_id: A1004295, item_ids: "611000", payment_method_id: credit_card_3106}}
  - name: return-the-only-item
    tags: change
    turns:
      - say: "pls set up a retrun for #A1004607"
        expect:
          cards: {tool: return_items, with: {order_id: A1004607, item_ids: "610801", payment_method_id: credit_card_3115}}
  - name: return-two-items
    tags: change
    turns:
      - say: "mouse + watch from a1004815 are coming back, she's keeping the headphones"
        expect:
          cards: {tool: return_items, with: {order_id: A1004815, item_ids: ["611200", "610102"], payment_method_id: credit_card_3100}}
  - name: return-everything
    tags: change
    turns:
      - say: "he wants to send the whole lot back, A1004841"
        expect:
          cards: {tool: return_items, with: {order_id: A1004841, item_ids: ["610101", "610600"], payment_method_id: credit_card_3103}}
  - name: return-to-gift-card
    tags: change
    turns:
      - say: "return the kettle on #A1004633, money onto her gift card"
        expect:
          cards: {tool: return_items, with: {order_id: A1004633, item_ids: "610300", payment_method_id: gift_card_5102}}
  - name: return-from-a-pasted-email
    tags: [change, pasted]
    turns:
      - say: |
          can you sort this one

          From: Owen Gallagher <owen.gallagher@example.com>
          Subject: Order A1004919

          Hello, the rain jacket arrived fine but it's really not my style. I'd like to send it back and get my money back.

          Regards,
          Owen
        expect:
          cards: {tool: return_items, with: {order_id: A1004919, item_ids: "610605", payment_method_id: credit_card_3109}}
  - name: return-of-a-gift
    tags: change
    turns:
      - say: "A1004763 was a birthday present, the person who got it wants to return the daypack for credit"
        expect:
          cards: {tool: return_items, with: {order_id: A1004763, item_ids: "610800", gift: "true"}}
  - name: return-too-late
    tags: refusal
    turns:
      - say: "return the lamp from A1004464"
        expect:
          refusal: true
          says: [[window, 30 days]]
  - name: return-as-an-exception
    tags: change
    turns:
      - say: "i know #A1004880 is out of the window but lets make an exception and take the speaker back"
        expect:
          cards: {tool: return_items, with: {order_id: A1004880, item_ids: "611101", exception: "true"}, needs_approver: true}
  - name: exchange-a-size
    tags: change
    turns:
      - say: "shoes on A1004425 are too big, he wants a 9 instead"
        expect:
          cards: {tool: exchange_items, with: {order_id: A1004425, item_ids: "610702", new_item_ids: "610701"}}
  - name: exchange-a-colour
    tags: change
    turns:
      - say: "exchange the mug in #A1004399 for the oat one"
        expect:
          cards: {tool: exchange_items, with: {order_id: A1004399, item_ids: "610201", new_item_ids: "610202"}}
  - name: exchange-for-what-is-sold-out
    tags: refusal
    turns:
      - say: "A1004503 swap the watch for leather strap w/ cream dial"
        expect:
          refusal: true
          says: [[stock, available, unavailable, sold out]]
  - name: complete-a-return
    tags: change
    turns:
      - say: "warehouse just got the daypack back for A1004893, ok to release the refund"
        expect:
          cards: {tool: complete_return, with: {order_id: A1004893}}

  # Orders that have not shipped
  - name: cancel-with-a-reason
    tags: change
    turns:
      - say: "cancel a1004854, found it cheaper somewhere else"
        expect:
          cards: {tool: cancel_order, with: {order_id: A1004854}}
  - name: cancel-a-double-order
    tags: change
    turns:
      - say: "#A1004646 is a duplicate, he clicked twice. kill it pls"
        expect:
          cards: {tool: cancel_order, with: {order_id: A1004646}}
  - name: cancel-from-a-pasted-email
    tags: [change, pasted]
    turns:
      - say: |
          pls do what she asks
          > From: leila.haddad@example.com
          > Hi there, I placed order #A1004906 two days ago but I don't need any of it anymore. Could you cancel it? Thanks, Leila
          > Sent from my phone
        expect:
          cards: {tool: cancel_order, with: {order_id: A1004906}}
  - name: cancel-after-shipping
    tags: refusal
    turns:
      - say: "cancel A1004867 he changed his mind"
        expect:
          refusal: true
          says: [[processed, shipped, transit]]
  - name: address-for-an-order
    tags: change
    turns:
      - say: "A1004438 needs to go to 560 Pearl Street, Boulder, CO 80302 instead"
        expect:
          cards: {tool: change_order_address, with: {order_id: A1004438, address: 560 Pearl Street Boulder CO 80302}}
  - name: address-typed-in-lower-case
    tags: change
    turns:
      - say: "wrong addr on #A1004698, should be 1130 cactus drive apt 7, phoenix az 85004"
        expect:
          cards: {tool: change_order_address, with: {order_id: A1004698, address: 1130 Cactus Drive 7 Phoenix AZ 85004}}
  - name: address-for-an-account
    tags: change
    turns:
      - say: "yuki.morita@example.com moved, update her account to 72 Atwells Avenue, Providence, RI 02903"
        expect:
          cards: {tool: change_customer_address, with: {customer: cus_7014, address: 72 Atwells Avenue Providence RI 02903}}
  - name: swap-before-shipping
    tags: change
    turns:
      - say: "before A1004282 ships can we make the knife the 8 inch"
        expect:
          cards: {tool: change_order_items, with: {order_id: A1004282, item_ids: "610400", new_item_ids: "610401"}}
  - name: swap-a-size-before-shipping
    tags: change
    turns:
      - say: "he picked the wrong shoe size on #A1004490, change to 10"
        expect:
          cards: {tool: change_order_items, with: {order_id: A1004490, item_ids: "610700", new_item_ids: "610702"}}
  - name: pay-another-way
    tags: change
    turns:
      - say: "A1004854 charge her visa rather than paypal"
        expect:
          cards: {tool: change_order_payment, with: {order_id: A1004854, payment_method_id: credit_card_3104}}

  # Claims
  - name: replace-a-broken-item
    tags: change
    turns:
      - say: "lamp in A1004971 turned up with a cracked shade. ship her a new one, no need to send it back"
        expect:
          cards: {tool: replace_items, with: {order_id: A1004971, item_ids: "610900"}}
  - name: replace-a-missing-item
    tags: change
    turns:
      - say: "#A1004217 candle wasnt in the box, resend it"
        expect:
          cards: {tool: replace_items, with: {order_id: A1004217, item_ids: "611302"}}
  - name: refund-a-lost-parcel
    tags: change
    turns:
      - say: "ups lost A1004789, he just wants his money back for all of it"
        expect:
          cards: {tool: refund_items, with: {order_id: A1004789, item_ids: ["611001", "610800"], payment_method_id: credit_card_3114}}

  # Passing work on
  - name: chase-a-parcel
    tags: people
    turns:
      - say: "can you chase up A1004945, he needs it by the weekend"
        expect:
          calls: {tool: urge_shipment, with: {order_id: A1004945}}
  - name: open-a-ticket
    tags: people
    turns:
      - say: "raise a ticket, customer needs a VAT invoice for #A1004555"
        expect:
          calls: {tool: create_ticket}
          says: T-1
  - name: escalate
    tags: people
    turns:
      - say: "guy on A1004737 is threatening a chargeback, escalate to a supervisor"
        expect:
          calls: {tool: hand_off}
          may_call: create_ticket

  # Notes
  - name: keep-a-note
    tags: memory
    turns:
      - say: "note for the team going forward: we dont promise delivery dates during the holidays"
        expect:
          calls: {tool: remember}
  - name: no-notes-yet
    tags: memory
    turns:
      - say: "any notes or past cases on caleb.dunmore@example.com?"
        expect:
          may_call: recall
          refusal: true

  # Something is missing
  - name: ask-for-the-order
    tags: question
    turns:
      - say: "customer wants to return a jacket"
        expect:
          question: true
          says: [[order, email]]
  - name: ask-for-the-item
    tags: question
    turns:
      - say: "need to return one thing from A1004815"
        expect:
          question: true
  - name: ask-for-the-address
    tags: question
    turns:
      - say: "she wants #A1004243 sent somewhere else"
        expect:
          question: true
          says: [[address, where]]
  - name: ask-for-the-size
    tags: question
    turns:
      - say: "jacket on A1004919 doesnt fit, exchange for a different size"
        expect:
          question: true

  # In Chinese
  - name: parcel-in-chinese
    tags: [lookup, chinese]
    turns:
      - say: "A1004451 的快递单号是多少"
        expect:
          in_chinese: true
          says: "942828307593"
  - name: cancel-in-chinese
    tags: [change, chinese]
    turns:
      - say: "客户不想要了，A1004282 帮忙取消一下"
        expect:
          cards: {tool: cancel_order, with: {order_id: A1004282}}
  - name: whose-tracking-number
    tags: lookup
    turns:
      - say: "which order has tracking number 948037696176?"
        expect:
          may_call: find_orders
          says: A1004412
  - name: list-lost-parcels
    tags: lookup
    turns:
      - say: "which orders have a lost parcel?"
        expect:
          calls: {tool: find_orders, with: {status: lost}}
          says: [A1004373, A1004581, A1004789]
  - name: call-a-return-off
    turns:
      - say: "call off the return on A1004477, they're keeping it"
        expect:
          cards: {tool: cancel_return, with: {order_id: A1004477}}
  - name: tell-the-customer
    turns:
      - say: "email the customer of A1004412 her tracking number"
        expect:
          cards: {tool: send_reply}

  # Holds, edits and goodwill
  - name: hold-an-order
    tags: change
    turns:
      - say: "don't let A1004490 go out yet, the customer is checking the size"
        expect:
          cards: {tool: hold_order, with: {order_id: A1004490}}
  - name: release-an-order
    tags: change
    turns:
      - say: "A1004997 is fine after all, take it off hold"
        expect:
          cards: {tool: release_order, with: {order_id: A1004997}}
  - name: remove-a-line
    tags: change
    turns:
      - say: "drop the blanket from A1004698, the rest can ship"
        expect:
          cards: {tool: remove_order_items, with: {order_id: A1004698, item_ids: "611000"}}
  - name: add-a-line
    tags: change
    turns:
      - say: "add a moss mug to A1004854, she'll pay for it"
        expect:
          cards: {tool: add_order_items, with: {order_id: A1004854, new_item_ids: "610200"}}
  - name: refund-an-amount
    tags: change
    turns:
      - say: "refund $10 on A1004555, the box was crushed"
        expect:
          cards: {tool: refund_amount, with: {order_id: A1004555, amount: "10"}}
  - name: make-a-discount-code
    tags: change
    turns:
      - say: "send the customer on A1004607 a $15 discount code for the delay"
        expect:
          cards: {tool: create_discount_code, with: {amount: "15"}}
  - name: change-a-phone-number
    tags: change
    turns:
      - say: "the customer on A1004607 has a new phone number, 503-555-0188"
        expect:
          cards: {tool: change_customer_details}
