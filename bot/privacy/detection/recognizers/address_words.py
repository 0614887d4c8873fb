"""The words that addresses are made of."""

from bot.privacy.detection.text import word_set

# After a number and a name, these settle that it is a street.
SURE_STREET_KINDS = word_set("""
    street st avenue ave road rd boulevard blvd lane ln crescent cres terrace parkway pkwy highway hwy mews
    plaza esplanade expressway turnpike dr ct pl sq cir trl
""")
# These are everyday words too ("2 hard drive"), so the address needs something more to show for itself.
LIKELY_STREET_KINDS = word_set("""
    drive court way place close circle square trail gardens grove park row walk hill rise green alley loop
    approach parade quay wharf heights broadway view gate path pike crossing ridge
""")
STREET_KINDS_BEFORE_THE_NAME = word_set("""
    rue avenue av avda avenida allée allee boulevard bd chemin impasse quai route place cours calle carrer
    paseo plaza camino carretera ronda rua rúa praça travessa largo estrada alameda via viale piazza corso
    vicolo strada piazzale ul ulica ulicę ulicy aleja plac al os jalan esplanada contrada borgo pl rotonda
    rodovia beco calçada pasaje ronda glorieta trg náměstí rruga οδός λεωφ λεωφόρος ул улица
""")
STREET_ENDINGS = word_set("""
    straße strasse str weg gasse platz allee damm ufer chaussee ring straat laan gracht plein kade dijk
    singel dreef gatan vägen gränd torget gade vej veien vegen gata gate stræti straeti vegur braut tie katu
    kuja utca út u tér körút stræde cesta ulica allé vei stien bakken terrasse bulevardi polku rakpart tänav
    iela gatvė väg vei stræti steeg markt torg plass plads boulevard
""")
ABBREVIATIONS = word_set("""
    st ave av avda rd dr blvd bd ln ct pl sq cir trl hwy pkwy apt ste fl no nr str ul al u mt ft bldg rm
    λεωφ ул avda os col gral dr prof sta
""")
UNITS = word_set("""
    apt apartment suite ste unit flat floor fl room rm building bldg block lot level tower door box pmb piso
    planta puerta etage étage wohnung whg bâtiment bât bat appt app studio interno scala appartamento piano
    apto plot
    ap bloco sala casa conjunto andar depto dpto escalera esc portal escalier int lok lgh leil bus penthouse
""")
BUILDINGS = word_set(
    "house cottage farm lodge mansions building tower towers apartments residences hall centre center"
)
NAME_PARTICLES = word_set("""
    de del della delle dei degli di da das do dos du des la las le les los el al van von der den ter ten bin
    ibn bint abu
""")
PLACE_PARTICLES = NAME_PARTICLES | word_set("am an im upon on sur en of aan nad pod")
REGIONS = word_set("""
    usa uk gb england scotland wales holland prc uae ontario quebec alberta manitoba saskatchewan bc qc ab
    mb sk ns nb nsw vic qld tas
""")
COUNTED_THINGS = word_set("""
    day days week weeks month months year years hour hours minute minutes min mins item items order orders
    unit units piece pieces pair pairs pack people person adults kids times dollars euros pounds percent
    star stars business working mile miles km inch inches cm mm gb tb kg lb lbs oz ml x pm am size parcels
    packages boxes returns tickets customers points
""")
# These follow an address on a label or in a signature.
LABELS = word_set("""
    phone tel mobile cell fax email e-mail attn order item best cheers sincerely kind sent contact name
    customer ship shipping billing status total payment note tracking call cancel refund leave approve
""")
