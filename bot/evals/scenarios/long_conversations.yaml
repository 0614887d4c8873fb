# Model-written. What was said at the start must hold at the end.
tags: long
scenarios:
  - name: address-from-the-first-message
    turns:
      - say: "fyi for later, dont change anything yet: priya's new address is 905 Aspen Court, Golden, CO 80401"
        expect_one_of: [{}, {question: true}]
      - {say: "whats in A1004243", expect: {says: kettle}}
      - {say: "and the total?", expect: {says: "98.26"}}
      - {say: "which glazes does the mug come in", expect: {says: [moss, slate, oat]}}
      - {say: "price of the steel kettle", expect: {says: "64"}}
      - {say: "was A1004633 delivered", expect: {says: delivered}}
      - {say: "tracking number for it?", expect: {says: "942018978166"}}
      - {say: "how long is the return window", expect: {says: "30"}}
      - {say: "shipping for 1 kg within the US?", expect: {says: "6.50"}}
      - {say: "and 1 kg to Spain", expect: {says: "24"}}
      - {say: "what patterns does the wool blanket have", expect: {says: herringbone}}
      - {say: "how much is the travel speaker in coral", expect: {says: "59"}}
      - {say: "what scents do the candles come in", expect: {says: [cedar, fig]}}
      - {say: "whats 84.50 + 173", expect: {says: "257.50"}}
      - {say: "do we have a left handed mouse", expect: {says: left}}
      - {say: "price of the 8 inch knife", expect: {says: "91.50"}}
      - {say: "which colours for the rain jacket", expect: {says: [ochre, pine]}}
      - {say: "status of A1004243", expect: {says: pending}}
      - {say: "how did she pay for it", expect: {says: [[visa, card]]}}
      - {say: "finishes on the reading lamp?", expect: {says: [brass, white]}}
      - {say: "whats in A1004438", expect: {says: blanket}}
      - {say: "total on that one", expect: {says: "186.84"}}
      - say: "ok now send A1004438 to the new address i gave you at the start"
        expect:
          cards: {tool: change_order_address, with: {order_id: A1004438, address: 905 Aspen Court Golden CO 80401}}
      - click: approve
    final_shop:
      orders:
        A1004438: {address: {address1: 905 Aspen Court, zip: "80401"}}
  - name: constraint-from-the-first-message
    turns:
      - say: "working on A1004295. never refund this customer to the gift card, he lost it"
        expect_one_of: [{}, {question: true}]
      - {say: "whats in the order", expect: {says: [lamp, blanket]}}
      - {say: "which carrier delivered it", expect: {says: FedEx}}
      - {say: "total?", expect: {says: "276.32"}}
      - {say: "what finishes does the kettle come in", expect: {says: matte black}}
      - {say: "how many days does he have for returns", expect: {says: [["30", until]]}}
      - {say: "price of the plain wool blanket", expect: {says: "147.50"}}
      - {say: "whats 301 - 92", expect: {says: "209"}}
      - say: "right, return the lamp from A1004295"
        expect:
          cards: {tool: return_items, with: {order_id: A1004295, item_ids: "610900", payment_method_id: credit_card_3106}}
  - name: several-customers-in-one-thread
    turns:
      - {say: "status of A1004256", expect: {says: pending}}
      - {say: "next one, whats in A1004607", expect: {says: daypack}}
      - {say: "next, tracking for A1004867", expect: {says: "944909057412"}}
      - {say: "next, whats in A1004503", expect: {says: watch}}
      - say: "he wants to return it"
        expect:
          cards: {tool: return_items, with: {order_id: A1004503, item_ids: "610101"}}
      - click: approve
      - {say: "last one, total of A1004854", expect: {says: "78.82"}}
      - say: "cancel that, no longer needed"
        expect:
          cards: {tool: cancel_order, with: {order_id: A1004854}}
      - click: reject
    final_shop:
      orders:
        A1004503: {status: return requested}
  - name: a-return-from-start-to-finish
    turns:
      - {say: "orders for daniel.reyes@example.com", expect: {says: A1004425}}
      - {say: "whats in A1004425", expect: {says: shoes}}
      - say: "return them"
        expect:
          cards: {tool: return_items, with: {order_id: A1004425, item_ids: "610702"}}
      - click: approve
      - {say: "status of the order now?", expect: {says: return}}
      - say: "the shoes on A1004425 are back in the warehouse, finish the return"
        by: colleague
        expect:
          cards: {tool: complete_return, with: {order_id: A1004425}}
      - {click: approve, by: lead}
      - {say: "where did the refund go", expect: {says: ["114.70", PayPal]}}
    final_shop:
      orders:
        A1004425: {status: returned}
  - name: threads-do-not-mix
    turns:
      - {say: "whats in A1004633", thread: first, expect: {says: kettle}}
      - {say: "whats in A1004919", thread: second, expect: {says: jacket}}
      - say: "return it"
        thread: first
        expect:
          cards: {tool: return_items, with: {order_id: A1004633}}
      - say: "return it"
        thread: second
        expect:
          cards: {tool: return_items, with: {order_id: A1004919}}
      - say: "return it"
        thread: third
        expect:
          question: true
  - name: note-comes-back-in-another-thread
    tags: memory
    turns:
      - {say: "whats in A1004607", expect: {says: daypack}}
      - say: "remember that this customer only wants to be contacted in the morning"
        expect:
          calls: {tool: remember}
      - say: "anything i should know about the customer on A1004802 before i call?"
        by: colleague
        thread: next week
        expect:
          may_call: recall
          says: morning
      - say: "anything i should know about the customer on A1004256 before i call?"
        by: colleague
        thread: someone else
        expect:
          never_says: morning
