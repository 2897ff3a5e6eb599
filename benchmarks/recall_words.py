"""Whether a search for one form of a word finds another: `python -m benchmarks.recall_words`.

The pairs are model-labelled. `a=b` are forms of one word, and `a/b` are different words. Each pair is tried both
ways round. The rules were adjusted to TUNING; HELD_OUT was written afterwards.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from hermes_context_notifier.base.text import Message
from hermes_context_notifier.memory.search import search

from .recall_index import add_messages, indexed

SENTENCES = {
    "en": "We wrote about the {} in that note.",
    "af": "Ons het gister oor die {} gepraat, en dit is nie klaar nie.",
    "ar": "تحدثنا أمس عن {} هنا.",
    "de": "Wir haben gestern über {} gesprochen.",
    "es": "Ayer hablamos de {} con el equipo.",
    "fr": "Nous avons parlé de {} avec elle.",
    "ga": "Bhí muid ag caint faoi {} inné.",
    "hu": "Tegnap ez volt a téma: {}.",
    "it": "Ieri abbiamo parlato di {} con loro.",
    "ja": "メモ：{}。",
    "ko": "메모: {}.",
    "pl": "Wczoraj była mowa o tym: {}.",
    "pt": "Ontem falamos de {} com você.",
    "ru": "Вчера шла речь про {}.",
    "tr": "Dün biz {} hakkında konuştuk.",
    "uk": "Учора йшлося про {}.",
    "zh": "备注：{}。",
    "zh-hant": "備註：{}。",
}
SETTINGS = {"In a sentence": None, "Alone": "{}", "In an English sentence": SENTENCES["en"]}

TUNING = {
    "en": """invoice=invoices family=families run=running hike=hiking hope=hoped stop=stopped comment=comments
        deploy=deployment pay=payment create=creation migrate=migrations buy=bought child=children box=boxes
        use=using cancel=cancelled movie=movies apply=applied agree=agreed add=added status=statuses try=tried
        comment/come moment/mom news/new car/care plan/plane plan/planet ban/banner corn/corner mark/market
        station/state mention/men party/part early/ear apply/app string/str hope/hop comment/comma list/listen
        table/tablet card/car rate/rat site/sit only/on even/evening""",
    "af": """rekening=rekeninge boek=boeke boom=bome kat=katte kind=kinders werk=gewerk betaling=betalings
        brief=briewe huis=huisie vergadering=vergaderings boek/boer kat/kant rekening/rekenaar""",
    "ar": """كتاب=الكتاب كتاب=كتابي فاتورة=الفاتورة مدرسة=بالمدرسة خادم=للخادم مهندس=المهندسون سيارة=سيارات
        سيارة=سيارتي كتب=يكتب مشروع=مشروعنا كتاب/كلب سيارة/سفارة خادم/قادم""",
    "de": """Rechnung=Rechnungen Haus=Häuser Kind=Kindern Buch=Bücher Vertrag=Verträge kaufen=gekauft
        bezahlen=bezahlt schnell=schnellsten Datei=Dateien Server=Servers Ergebnis=Ergebnisse arbeiten=arbeitete
        Rechnung/Rechner Haus/Haut Kind/Kinn Vertrag/Vertrauen""",
    "es": """factura=facturas canción=canciones luz=luces pagar=pagamos pagar=pagué servidor=servidores
        rojo=rojas escribir=escribiendo poder=puede comprar=compraron enviar=enviado
        factura/factor casa/cansar pagar/página comer/comentario""",
    "fr": """facture=factures cheval=chevaux payer=payé envoyer=envoyées finir=finissons bureau=bureaux
        travail=travaux heureux=heureuse réserver=réservons ancien=ancienne serveur=serveurs
        facture/facteur cheval/cheveu porte/portable""",
    "ga": """bád=báid bád=mbád leabhar=leabhair fuinneog=fuinneoga cat=gcat teach=theach carr=carranna
        cruinniú=chruinniú fear=fir ceannaigh=cheannaigh Gaeilge=nGaeilge bád/bán cat/cathair""",
    "hu": """számla=számlát számla=számlákat ház=házban könyv=könyvek szerver=szerverrel Budapest=Budapesten
        kutya=kutyával fizet=fizettem dolog=dolgok év=évben autó=autóm ház/haj könyv/könnyű szerver/szerda""",
    "it": """fattura=fatture libro=libri amico=amiche pagare=pagato pagare=paghiamo casa=case finire=finisco
        progetto=progetti scrivere=scrivendo città=citta fattura/fattoria libro/libero casa/cassa""",
    "ja": """食べる=食べました 書く=書いた 請求書=請求書を送った 高い=高かった サーバー=サーバーで 送る=送って
        食べる/飲む サーバー/ケーキ""",
    "ko": """서버=서버를 회의=회의에서 집=집에 먹다=먹었어요 청구서=청구서는 학교에=학교를 결제하다=결제했습니다
        서버/서울 서버를/학교를 먹다/가다""",
    "pl": """Kraków=Krakowa Kraków=Krakowie faktura=fakturę faktura=fakturze serwer=serwerem książka=książek
        Warszawa=Warszawie płacić=płacimy nowy=nowego dom=domu plik=plików kupować=kupuję
        Kraków/krawat faktura/fakt dom/dym""",
    "pt": """fatura=faturas reunião=reuniões papel=papéis viagem=viagens pagar=pagou servidor=servidores
        novo=novas enviar=enviamos comprar=comprei pão=pães fatura/fatia casa/casaco""",
    "ru": """сервер=сервером книга=книгами счёт=счета ошибка=ошибок Москва=Москве новый=нового дом=дома
        оплатить=оплатили работать=работает решение=решения файл=файлов использовать=используем отец=отца
        сервер/сервис контракт/контраст дом/дым стол/столица""",
    "tr": """fatura=faturaları kitap=kitabı ev=evlerde İstanbul=İstanbul'da sunucu=sunucuya ödemek=ödedim
        çocuk=çocuğun dosya=dosyalarımızdan gelmek=geliyorum IŞIK=ışıklar toplantı=toplantısında
        kitap/kitle ev/evet fatura/fatih""",
    "uk": """сервер=сервером рахунок=рахунку книга=книзі Київ=Києві Львів=Львова стіл=столи новий=нового
        працювати=працюємо помилка=помилок файл=файлів оплатити=оплатили сервер/сервіс стіл/стіна""",
    "zh": "数据库=使用数据库保存 发票=发票已经付了 猫=我的猫们 发票/汽车",
    "zh-hant": "資料庫=使用資料庫儲存 發票=發票已經付了 發票/汽車",
}
HELD_OUT = {
    "en": """ticket=tickets schedule=scheduled policy=policies ship=shipping write=wrote approve=approval
        cache=cached analysis=analyses leaf=leaves commit=committed cover/cove man/many port/portion
        bus/business pin/pine element/elephant cement/cent""",
    "af": """sleutel=sleutels skool=skole bel=gebel vraag=vrae pakket=pakkette dag=dae groot=groter
        kantoor=kantore skool/skoon pad/padda""",
    "ar": """موعد=الموعد شركة=للشركة ملف=ملفاتي طلب=وطلبات مدير=المديرين أرسل=أرسلنا بيت=بيوت عقد=بالعقد
        ملف/ملك شركة/شبكة""",
    "de": """Termin=Terminen Wohnung=Wohnungen Schlüssel=Schlüsseln Stadt=Städte schicken=geschickt
        buchen=buchte Kunde=Kunden Lehrerin=Lehrerinnen sprechen=gesprochen Termin/Terminal Stadt/Stall Miete/Mitte""",
    "es": """reunión=reuniones llave=llaves alquilar=alquilé vender=vendieron nuevo=nuevas lápiz=lápices
        buscar=busqué pedir=pidió cliente=clientes llave/llama vender/venir carta/cartel""",
    "fr": """réunion=réunions journal=journaux louer=louées acheter=achète vendre=vendu nouveau=nouvelle
        choisir=choisi appeler=appellent clé=clés vendre/vent louer/loup mer/merci""",
    "ga": """doras=doirse scoil=scoileanna obair=oibre cathair=gcathair bille=billí siopa=siopaí fón=bhfón
        múinteoir=mhúinteora scoil/scéal bille/baile""",
    "hu": """kulcs=kulcsot lakás=lakásban szerződés=szerződést ügyfél=ügyfelek iroda=irodából vonat=vonattal
        küld=küldtem Szeged=Szegedre ló=lovak lakás/lakat vonat/vonal kulcs/kulacs""",
    "it": """chiave=chiavi riunione=riunioni albergo=alberghi vendere=venduto mandare=mandiamo nuovo=nuove
        ufficio=uffici uomo=uomini chiave/chiaro porta/portale vendere/vento""",
    "ja": "予約する=予約しました 読む=読んだ 安い=安くない 鍵=鍵を 会議=会議室で 行く=行きます 読む/頼む 会議/電車",
    "ko": """열쇠=열쇠가 계약=계약은 사무실=사무실로 읽다=읽었습니다 보내다=보냈어요 친구와=친구에게
        계약/계단 열쇠가/친구가""",
    "pl": """umowa=umowy klucz=kluczem spotkanie=spotkaniu Gdańsk=Gdańsku pies=psa biuro=biurze wysłać=wysłałem
        klient=klientów miasto=mieście umowa/mowa klucz/klub list/listopad""",
    "pt": """chave=chaves contrato=contratos hotel=hotéis vender=vendeu alugar=aluguei cartão=cartões
        homem=homens escrever=escrevendo fazer=fez chave/chuva carta/cartaz conta/contrato""",
    "ru": """договор=договору ключ=ключами встреча=встрече квартира=квартирой отправить=отправил день=дня
        клиент=клиентов красный=красная писать=пишу Петербург=Петербурге ключ/клюв договор/догонять пол/полка""",
    "tr": """anahtar=anahtarı sözleşme=sözleşmeyi müşteri=müşterilere Ankara=Ankara'ya göndermek=gönderdim
        şehir=şehre uçak=uçağı ofis=ofisteki okul=okuldan kalem/kalp okul/oku anahtar/ana""",
    "uk": """договір=договору ключ=ключами зустріч=зустрічі квартира=квартирою надіслати=надіслав Харків=Харкові
        клієнт=клієнтів рука=руці день=дня ключ/клуб рука/ріка""",
    "zh": "合同=签了合同 钥匙=把钥匙给我 会议=开会议的时候 合同/飞机",
    "zh-hant": "合約=簽了合約 鑰匙=把鑰匙給我 合約/飛機",
}


class Trial(NamedTuple):
    query: str
    text: str
    same_word: bool
    found: bool


def trials(language: str, pairs: str, sentence: str | None = None) -> Iterator[Trial]:
    """Each pair, each way round: one word in a message of its own, and the other as the query."""
    with closing(indexed(":memory:", [])) as empty:
        for pair in pairs.split():
            words = pair.replace("/", "=").split("=")
            for query, text in (words, words[::-1]):
                with closing(sqlite3.connect(":memory:", isolation_level=None)) as index:
                    empty.backup(index)
                    add_messages(index, [Message(1, "s", "user", (sentence or SENTENCES[language]).format(text))])
                    yield Trial(query, text, "=" in pair, bool(search(index, ["s"], query).text))


def _share(results: list[Trial], *, same_word: bool) -> str:
    found = [trial.found for trial in results if trial.same_word == same_word]
    return f"{sum(found)} of {len(found)}"


def main() -> None:
    print("| Pairs | Setting | Forms found | Other words found |\n| --- | --- | --- | --- |")
    for name, table in (("Tuning", TUNING), ("Held out", HELD_OUT)):
        for setting, sentence in SETTINGS.items():
            results = [trial for language, pairs in table.items() for trial in trials(language, pairs, sentence)]
            print(f"| {name} | {setting} | {_share(results, same_word=True)} | {_share(results, same_word=False)} |")


if __name__ == "__main__":
    main()
