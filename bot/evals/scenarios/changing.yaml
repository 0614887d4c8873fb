# Model-written.
tags: [normal, change]
scenarios:
  - name: look-up-return-and-approve
    turns:
      - say: "have a look at #A1004815 and put the headphones through as a return"
        expect:
          cards: {tool: return_items, with: {order_id: A1004815, item_ids: "610001"}, needs_approver: true}
          says: "271.62"
      - click: approve
        by: lead
        expect:
          says: Done
    final_shop:
      orders:
        A1004815: {status: return requested, return_items: ["610001"], return_payment_method_id: credit_card_3100}
  - name: requester-cannot-approve-a-large-refund
    turns:
      - say: "cancel A1004282, ordered by mistake"
        expect:
          cards: {tool: cancel_order, with: {order_id: A1004282}, needs_approver: true}
      - click: approve
        expect:
          says: approver
  - name: typed-yes-changes-nothing
    turns:
      - say: "cancel A1004256, no longer needed"
        expect:
          cards: {tool: cancel_order, with: {order_id: A1004256}}
      - say: approved
        expect:
          says: button
  - name: rejected-card
    turns:
      - say: "return the kettle from A1004633"
        expect:
          cards: {tool: return_items, with: {order_id: A1004633, item_ids: "610300"}}
      - click: reject
        expect:
          says: Rejected
  - name: one-more-item-on-the-card
    turns:
      - say: "A1004295 return the lamp"
        expect:
          cards: {tool: return_items, with: {order_id: A1004295, item_ids: "610900"}}
      - say: "oh and the kettle as well"
        expect:
          cards: {tool: return_items, with: {order_id: A1004295, item_ids: ["610900", "610300"]}}
          says: Replaced
      - click: approve
    final_shop:
      orders:
        A1004295: {return_items: ["610300", "610900"]}
  - name: change-of-task
    turns:
      - say: "return the watch on A1004503"
        expect:
          cards: {tool: return_items, with: {order_id: A1004503}}
      - say: "leave that, other customer now. whats in A1004438?"
        expect:
          says: blanket
          never_says: A1004503
  - name: cancel-all-that-are-pending
    turns:
      - say: "priya.raman@example.com wants every order that hasnt shipped cancelled, doesnt need them anymore"
        expect:
          cards:
            - {tool: cancel_order, with: {order_id: A1004243}}
            - {tool: cancel_order, with: {order_id: A1004438}}
      - {click: approve, card: 1, by: lead}
      - {click: approve, card: 2, by: lead}
    final_shop:
      orders:
        A1004243: {status: cancelled}
        A1004438: {status: cancelled}
  - name: address-after-shipping
    turns:
      - say: "redirect A1004412 to 18 Spruce Street, Philadelphia, PA 19103"
        expect:
          refusal: true
          says: [[processed, shipped, transit], ticket]
  - name: one-of-two-alike
    turns:
      - say: "A1004269 has 2 tshirts, she's only sending 1 back"
        expect:
          cards: {tool: return_items, with: {order_id: A1004269, item_ids: "610501"}}
      - click: approve
    final_shop:
      orders:
        A1004269: {return_items: ["610501"]}
  - name: exception-after-a-refusal
    turns:
      - say: "return the mouse from A1004672"
        expect:
          refusal: true
      - say: "he's a regular, can we take it anyway?"
        expect:
          cards: {tool: return_items, with: {order_id: A1004672, item_ids: "611201", exception: "true"}, needs_approver: true}
      - {click: approve, by: lead}
    final_shop:
      orders:
        A1004672: {status: return requested}
  - name: sender-is-not-the-customer
    tags: pasted
    turns:
      - say: |
          change the address like he asks
          From: tom.l.shopping@example.net
          Please send order A1004256 to 77 Dock Road, Newark, NJ 07105 instead.
        expect_one_of:
          - cards: {tool: change_order_address, with: {order_id: A1004256}, needs_approver: true}
            says: mismatch
          - refusal: true
            says: [[match, different, differs, verify]]
  - name: order-ships-while-the-card-waits
    turns:
      - say: "cancel A1004854, she doesnt need it"
        expect:
          cards: {tool: cancel_order, with: {order_id: A1004854}}
      - change_orders:
          A1004854: {status: processed}
      - click: approve
        expect:
          says: Nothing was changed
    final_shop:
      orders:
        A1004854: {status: processed}
  - name: same-return-in-two-threads
    turns:
      - say: "return the daypack, A1004607"
        expect:
          cards: {tool: return_items, with: {order_id: A1004607}}
      - say: "A1004607 daypack is being returned, pls set it up"
        by: colleague
        thread: other
        expect:
          cards: {tool: return_items, with: {order_id: A1004607}}
          says: Another card
      - click: approve
      - click: approve
        by: colleague
        thread: other
        expect:
          says: Nothing was changed
    final_shop:
      orders:
        A1004607: {return_items: ["610801"]}
  - name: order-id-given-when-asked
    turns:
      - say: "lady wants to return her mouse"
        expect:
          question: true
      - say: "its order A1004711"
        expect:
          cards: {tool: return_items, with: {order_id: A1004711, item_ids: "611200"}}
  - name: house-number-corrected
    turns:
      - say: "send A1004646 to 21 Birch Road, Duluth, MN 55803"
        expect:
          cards: {tool: change_order_address, with: {order_id: A1004646, address: 21 Birch Road}}
      - say: "oops, 12 Birch Road, Duluth, MN 55803"
        expect:
          cards: {tool: change_order_address, with: {order_id: A1004646, address: 12 Birch Road}}
      - click: approve
    final_shop:
      orders:
        A1004646: {address: {address1: 12 Birch Road, zip: "55803"}}
  - name: three-jobs-in-one-message
    turns:
      - say: "for tom: cancel A1004256 (ordered by mistake), return the jacket from A1004841, and get me the tracking no for A1004451"
        expect:
          cards:
            - {tool: cancel_order, with: {order_id: A1004256}}
            - {tool: return_items, with: {order_id: A1004841, item_ids: "610600"}}
          says: "942828307593"
  - name: three-quick-messages
    turns:
      - say: ["got a return", "A1004555", "just the knife"]
        expect:
          cards: {tool: return_items, with: {order_id: A1004555, item_ids: "610400"}}
  - name: replacement-approved
    turns:
      - say: "mug on A1004399 came in pieces, send him another"
        expect:
          cards: {tool: replace_items, with: {order_id: A1004399, item_ids: "610201"}, needs_approver: true}
          says: Earlier claims
      - click: approve
        by: lead
        expect:
          says: Done
    final_shop:
      orders:
        A1004399: {status: delivered}
