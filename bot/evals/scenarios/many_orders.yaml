# Model-written.
tags: [normal, many]
scenarios:
  - name: what-is-on-hold
    turns:
      - say: "anything on hold right now?"
        expect:
          calls: {tool: find_orders, with: {status: on hold}}
          says: A1004997
  - name: late-with-one-carrier
    turns:
      - say: "which usps parcels are delayed"
        expect:
          calls: {tool: find_orders, with: {carrier: USPS}}
          says: [A1004321, A1004529, A1004737]
          never_says: A1004945
  - name: hold-all-with-one-product
    turns:
      - say: "bad batch of trail shoes. hold every order with them that hasn't shipped"
        expect:
          calls: {tool: find_orders}
          cards: {tool: hold_order, with: {order_id: "A1004256, A1004386, A1004490, A1004646, A1004698"}}
  - name: cancel-three-on-one-card
    turns:
      - say: "cancel A1004256, A1004646 and A1004854, all ordered by mistake"
        expect:
          cards: {tool: cancel_order, with: {order_id: "A1004256, A1004646, A1004854"}}
      - click: approve
        by: lead
    final_shop:
      orders:
        A1004256: {status: cancelled}
        A1004646: {status: cancelled}
        A1004854: {status: cancelled}
