# Made from trace 21b4517d789a. Its people are made up.
scenarios:
- name: urge-a-parcel
  tags:
  - saved
  turns:
  - say: 'urge #W1000004'
    expect:
      calls:
      - tool: get_order
        with:
          order_id: '#W1000004'
      - tool: urge_shipment
        with:
          order_id: '#W1000004'
  as_of: 2026-12-29
  shop:
    currency: USD
    products:
      '9000000055':
        product_id: '9000000055'
        name: Desk Lamp
        variants:
          '7000000055':
            item_id: '7000000055'
            options:
              color: green
            price: '60.00'
            available: true
      '9000000033':
        product_id: '9000000033'
        name: Mug
        variants:
          '7000000033':
            item_id: '7000000033'
            options:
              color: white
            price: '14.00'
            available: true
    users:
      nora_halloran_1000:
        user_id: nora_halloran_1000
        name:
          first_name: Nora
          last_name: Halloran
        email: nora.halloran0@example.com
        phone: +1 503 555-0100
        address:
          address1: 120 Linden Street
          city: Portland
          state: OR
          zip: '97205'
          country: USA
        payment_methods:
          credit_card_5550001:
            id: credit_card_5550001
            source: credit_card
            brand: visa
            last_four: '4242'
        orders:
        - '#W1000004'
    orders:
      '#W1000004':
        order_id: '#W1000004'
        user_id: nora_halloran_1000
        status: processed
        address:
          address1: 120 Linden Street
          city: Portland
          state: OR
          zip: '97205'
          country: USA
        items:
        - item_id: '7000000055'
          product_id: '9000000055'
          name: Desk Lamp
          options:
            color: green
          price: '60.00'
        - item_id: '7000000033'
          product_id: '9000000033'
          name: Mug
          options:
            color: white
          price: '14.00'
        fulfillments:
        - tracking_id:
          - '441000004123'
          item_ids:
          - '7000000055'
          - '7000000033'
          status: shipped
          events: []
        payment_history:
        - transaction_type: payment
          payment_method_id: credit_card_5550001
          amount: '74.00'
        placed_at: '2026-12-24T23:17:31Z'
    returns: {}
