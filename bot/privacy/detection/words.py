"""English words that a dictionary lacks or does not tell apart."""

import re
from itertools import product

from bot.privacy.detection.text import word_set

FUNCTION_WORDS = word_set("""
    a about after again against ago all already also always am an and another any anyone are as asap at back
    be because been before being between both but by can can't cannot cant could couldn't did didn't didnt
    do does doesn't doesnt don't dont during each either else ever every for from fyi had has hasn't have
    haven't having he he'd he'll hello her here hers hey hi him his how however i i'd i'll i'm i've if im in
    instead into is isn't it it'll its ive just me might mine more most much must my myself never no nor not
    nothing now of off ok okay on once only onto or other our out over per please pls plz rather really
    regards same she she'd she'll should since so some someone sorry still such than thank thanks that the
    their them then there these they they'd they'll they're they've this those though thx to today tomorrow
    tonight too under unless until up us very via was wasn't we we'd we'll we're we've were what when where
    whether which while who whom whose why with within without won't wont would wouldn't yeah yes yesterday
    yet you you'd you'll you're you've your yours
""")

CALENDAR_WORDS = word_set("""
    monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat sun
    january february march april may june july august september october november december jan feb mar apr
    jun jul aug sep sept oct nov dec christmas xmas easter halloween thanksgiving
""")

TITLES = word_set("mr mrs ms miss mx dr prof professor sir dame herr frau mme mlle madame monsieur sra señor")

COMPANIES = word_set("""
    aftership afterpay alipay aliexpress amazon amex android aramex chronopost colissimo correos dhl dpd
    ebay etsy evri facebook fedex gls gmail google hermes inpost instagram ipad iphone klarna lasership
    maestro mastercard medusa ontrac packstation parcelforce paypal postnl postnord purolator redis revolut
    sendle shipstation shopify slack stripe tiktok tnt trustpilot unionpay ups usps venmo visa wechat
    whatsapp yodel zelle zendesk countersign presidio acer anker asics asus birkenstock bosch breville
    cuisinart fitbit garmin huawei ikea keurig lego lenovo logitech lululemon miele nespresso nikon nintendo
    panasonic reebok roomba samsonite samsung sennheiser skechers sonos sony tefal toshiba uniqlo xbox
    xiaomi
""")

CHAT_AND_TRADE_WORDS = FUNCTION_WORDS | COMPANIES | word_set("""
    addr admin afaik ah aka amt api app approver approvers apt asin atm aw backorder backordered backorders
    barcodes bcc bic bluetooth bot brb btw bye cancelation carryon cc chargeback chargebacks chatbot cs csat
    csv cvc cvv cx dm doa dob dropoff dropship email eod eta eur exp faq gbp giftcard grey hepa hmm hmmm hq
    html http iban id idk ids imo info ip lgtm lmk lol msg nah np nvm omg omw online oof ooh oos otp pdf pic
    ppl promo qty ref rma rofl sku skus sla sms ssn svp tbc tbd tbh tel tho thru tmrw ty tyre ugh uh um umm
    upc ur url usb usd vat vip webhook wifi wtf www xl xs xxl ya yay yea yep yo yup zipcode
    addy bonjour ciao cliente danke gracias hallo hola kunde kundin merci
""")  # fmt: skip

# After a name, these make it a brand: "Calvin Klein jeans".
GOODS = word_set("""
    backpack bag bags belt blazer blender boots bra candle cardigan chair coat collection cologne cookware
    denim dress earbuds eyeliner fleece fragrance frames grill handbag hat headphones heels hoodie jacket
    jeans jumper kettle lamp leggings lipstick loafers mascara mattress mixer pants parka perfume polo purse
    sandals scarf shirt shirts shoes shorts skirt sneakers socks sofa speaker suit sunglasses sweater
    sweatshirt t-shirt tee toaster tote trainers trousers underwear vacuum wallet watch
""")

BRANDS_NAMED_AFTER_PEOPLE = re.split(r",\s+", """
    Adidas, Alexander McQueen, Amazon Alexa, Ann Taylor, Armani, Ben & Jerry's, Ben Sherman, Betty Crocker,
    Black & Decker, Bobbi Brown, Burt's Bees, Calvin Klein, Carhartt, Charlotte Tilbury, Christian Dior,
    Chuck Taylor, Cole Haan, De'Longhi, DeWalt, Doc Martens, Dolce & Gabbana, Dr. Martens, Eddie Bauer,
    Elizabeth Arden, Estée Lauder, Fisher-Price, Fred Perry, George Foreman Grill, Gucci, Hamilton Beach,
    Harley-Davidson, Harry Potter, Helly Hansen, Herman Miller, Hugo Boss, Jack Daniel's, Jack Wolfskin,
    Jimmy Choo, Jo Malone, John Deere, John Lewis, Kate Spade, Kenneth Cole, L.L. Bean, Laura Ashley,
    Le Creuset, Louis Vuitton, Marc Jacobs, Marks & Spencer, Michael Kors, Morphy Richards, Nike, Prada,
    Ralph Lauren, Ray-Ban, Russell Hobbs, Stan Smith, Steve Madden, Ted Baker, Tom Ford, Tory Burch,
    Trader Joe's, Vera Bradley, Vera Wang, Victoria's Secret, Warby Parker, Yves Saint Laurent
""")  # fmt: skip

ORGANISATION_WORDS = word_set("""
    inc incorporated ltd limited llc llp plc gmbh corp corporation company group holdings associates
    consulting logistics industries solutions technologies university college hospital hotel restaurant
    orchestra foundation institute
""")

COLOURS = word_set("""
    amber black blue bronze brown cherry coral emerald gold golden gray green grey heather indigo ivory jade
    lavender navy olive pearl red rose ruby sage sand scarlet silver slate stone violet white
""")

WHAT_PEOPLE_DO = word_set("""
    agreed asked asking asks bought called calling cancelled claims complained confirmed disputes emailed
    handled mentioned messaged needs ordered paid phoned placed prefers promised rang replied reported
    returned said says thinks told wanted wants wrote
""")

ABOUT_A_NAME = word_set("""
    actually blank correct different incorrect like listed missing optional probably spelled spelt wrong
""")

DETERMINERS = word_set("the a an my your our")
AFTER_A_COMMAND = DETERMINERS | word_set("it them this that these those all as order")
PRODUCT_ATTRIBUTES = word_set("""
    brand carrier category color colour compatibility design fabric family feature features filter finish
    fit flavor flavour material model pattern product scent size status style theme type variant
""")
PLACE_PREPOSITIONS = word_set("in at from near")
TOWNS_LIKE_NAMES = word_set("""
    alexandria augusta aurora austin brooklyn bristol camden carolina charlotte chelsea chester cleveland
    dakota dallas dayton devon eugene florence geneva hamilton houston jackson kent lincoln madison memphis
    milan milano orlando preston regina richmond roma salem savannah siena trenton valencia verona victoria
""")

ROLES = word_set("admin agent assistant bot captain customer manager president princess user")
BELONGINGS = word_set("account address booking email order orders package parcel party phone refund return")
AT_AN_EMPLOYER = frozenset(product(("work", "works", "worked", "working"), ("at", "for")))
