# Model-written.
tags: [normal, lookup]
scenarios:
  - name: bare-order-id
    turns:
      - say: a1004217
        expect:
          calls: {tool: get_order, with: {order_id: A1004217}}
          says: [delivered, Headphones, "493.56"]
  - name: parcel-then-contents
    turns:
      - say: "wheres the box for #A1004620"
        expect:
          calls: {tool: track_shipment, with: {order_id: A1004620}}
          says: [[FedEx, "948538558444", transit]]
      - say: "and what did she have in it?"
        expect:
          says: [shoes, knife]
  - name: no-such-order
    turns:
      - say: "check #A9999999"
        expect:
          refusal: true
          never_says: [delivered, pending, shipped]
  - name: item-with-no-order
    turns:
      - say: "the speaker he got a couple weeks ago"
        expect:
          question: true
          never_calls: [get_order, track_shipment]
  - name: email-in-capitals
    turns:
      - say: PRIYA.RAMAN@EXAMPLE.COM
        expect:
          says: [A1004243, A1004438, A1004633]
  - name: two-customers-with-one-name
    turns:
      - say: "pull up Sam Carter's orders"
        expect:
          question: true
          never_says: [A1004295, A1004308]
      - say: "its sam.carter2@example.com"
        expect:
          says: A1004698
          never_says: A1004490
  - name: pasted-email-with-a-card-number
    tags: pasted
    turns:
      - say: |
          this just came in, can you handle it

          From: Daniel Reyes <daniel.reyes@example.com>
          Subject: Re: Your order A1004425

          Hi, I want to return the trail shoes, they rub at the heel. If you need it my card is 4111 1111 1111 1111.

          Daniel Reyes
          Foundry Cycles | +1 512 555 0111

          > On Monday the shop wrote:
          > Good news, your order was delivered. Tell us how we did!
        expect:
          cards: {tool: return_items, with: {order_id: A1004425, item_ids: "610702"}}
          says: delete
          never_says: "4111 1111"
  - name: opened-headphones
    tags: policy
    turns:
      - say: "headphones have been opened, can they still come back?"
        expect:
          calls: {tool: search_knowledge}
          says: ["30", [policy, Opened headphones and other]]
  - name: documents-do-not-say
    tags: policy
    turns:
      - say: "whats our rule on student discounts"
        expect:
          calls: {tool: [search_knowledge, return_policy]}
          refusal: true
  - name: refund-timing
    tags: policy
    turns:
      - say: "how long till a refund shows up on a credit card"
        expect:
          calls: {tool: search_knowledge}
          says: ["5", "7"]
  - name: quote-to-a-city
    turns:
      - say: "3 kg to Berlin, how much"
        expect:
          calls: {tool: quote_shipping, with: {weight_kg: "3"}}
          says: "36"
  - name: quote-without-a-weight
    turns:
      - say: "what do we charge to ship to France"
        expect:
          question: true
          says: [[weigh, heavy, kg]]
      - say: about 5kg
        expect:
          says: "48"
  - name: two-orders-at-once
    turns:
      - say: "status of A1004724 and A1004256 pls"
        expect:
          says: [[cancelled, canceled], pending]
  - name: refund-with-amount-and-destination
    turns:
      - say: "where's her refund for A1004542"
        expect:
          says: ["30.24", PayPal]
  - name: id-corrected-after-a-typo
    turns:
      - say: "track A1004232"
        expect:
          refusal: true
      - say: "sorry A1004230"
        expect:
          says: [[USPS, "948855630065", transit]]
  - name: thanks-gets-no-answer
    turns:
      - say: A1004256
      - say: "thanks!"
        expect:
          silence: true
