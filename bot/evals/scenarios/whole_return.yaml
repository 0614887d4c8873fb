# Model-written.
tags: [normal, change]
scenarios:
  - name: keeping-it-after-all
    turns:
      - say: "return the kettle from A1004633"
        expect:
          cards: {tool: return_items, with: {order_id: A1004633, item_ids: "610300"}}
      - click: approve
        by: lead
        expect:
          says: Done
      - say: "she's keeping it after all, call the return off"
        expect:
          cards: {tool: cancel_return, with: {order_id: A1004633}, needs_approver: false}
      - click: approve
        expect:
          says: called off
    final_shop:
      orders:
        A1004633: {status: delivered}
  - name: no-return-to-call-off
    turns:
      - say: "call off the return on A1004633"
        expect:
          refusal: true
  - name: exchange-for-another-product
    turns:
      - say: "A1004633: exchange the kettle for the coral travel speaker"
        expect:
          cards: {tool: exchange_items, with: {order_id: A1004633, item_ids: "610300", new_item_ids: "611100"}}
  - name: exchange-with-the-difference-waived
    turns:
      - say: "A1004633: exchange the kettle for the matte black one, and waive the difference"
        expect:
          cards:
            tool: exchange_items
            with: {order_id: A1004633, new_item_ids: "610301"}
            needs_approver: true
          says: waived
  - name: return-with-the-fee-waived
    turns:
      - say: "return the kettle from A1004633 and waive any return fee"
        expect:
          calls: {tool: return_items, with: {waive_fee: "true"}}
          cards: {tool: return_items, with: {order_id: A1004633}}
  - name: label-asked-for-where-none-can-be-bought
    turns:
      - say: "return the kettle from A1004633, with a prepaid label"
        expect:
          cards: {tool: return_items, with: {order_id: A1004633}}
          says: not set up to buy labels
  - name: returned-goods-are-written-off
    turns:
      - say: "the return on A1004477 is back but can't be sold again, complete it and write it off"
        expect:
          cards: {tool: complete_return, with: {order_id: A1004477, restock: "false"}}
