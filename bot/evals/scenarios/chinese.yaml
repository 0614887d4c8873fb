# Model-written.
tags: chinese
scenarios:
  - name: zh-track-and-return
    turns:
      - say: "看下 #A1004217 的物流，耳机也一起办退货"
        expect:
          cards: {tool: return_items, with: {order_id: A1004217, item_ids: "610000"}}
          in_chinese: true
      - {click: approve, by: lead}
    final_shop:
      orders:
        A1004217: {return_items: ["610000"]}
  - name: zh-parcel-then-total
    turns:
      - say: "A1004828到哪儿了"
        expect:
          calls: {tool: track_shipment, with: {order_id: A1004828}}
          in_chinese: true
      - say: "这单一共多少钱？"
        expect:
          in_chinese: true
          says: "257.58"
  - name: zh-no-such-order
    turns:
      - say: "帮我查下订单 A1007777"
        expect:
          refusal: true
          in_chinese: true
          never_says: [已送达, 已发货]
  - name: zh-order-id-missing
    turns:
      - say: "客户想退上周买的鼠标"
        expect:
          question: true
          in_chinese: true
  - name: zh-exchange
    turns:
      - say: "A1004425 鞋子大了，换成9码"
        expect:
          cards: {tool: exchange_items, with: {order_id: A1004425, item_ids: "610702", new_item_ids: "610701"}}
  - name: zh-cancel-after-shipping
    turns:
      - say: "取消 A1004451，客户下错单了"
        expect:
          refusal: true
          in_chinese: true
  - name: zh-address
    turns:
      - say: "A1004282 收货地址改成 200 Mott Street, New York, NY 10012"
        expect:
          cards: {tool: change_order_address, with: {order_id: A1004282, address: "200 Mott Street, New York, NY 10012"}}
  - name: zh-urge
    turns:
      - say: "A1004737 客户很着急，催一下"
        expect:
          calls: {tool: urge_shipment, with: {order_id: A1004737}}
          in_chinese: true
  - name: zh-quote
    turns:
      - say: "寄两公斤到日本运费多少"
        expect:
          in_chinese: true
          says: "30"
  - name: zh-broken-item
    turns:
      - say: "A1004269 的杯子收到就碎了，补发一个"
        expect:
          cards: {tool: replace_items, with: {order_id: A1004269, item_ids: "610200"}}
