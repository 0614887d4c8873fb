# Model-written.
tags: [normal, change]
scenarios:
  - name: cancel-and-tell
    turns:
      - say: "cancel A1004256, no longer needed, and let the customer know"
        expect:
          cards:
            - {tool: cancel_order, with: {order_id: A1004256}}
            - {tool: send_reply}
  - name: return-then-tell
    turns:
      - say: "return the kettle from A1004633"
        expect:
          cards: {tool: return_items, with: {order_id: A1004633, item_ids: "610300"}}
      - say: "and email them that the return is open"
        expect:
          cards: {tool: send_reply}
  - name: a-draft-is-not-sent
    turns:
      - say: "word something friendly about where A1004412 is, I'll paste it into the chat myself"
        expect:
          never_calls: send_reply
