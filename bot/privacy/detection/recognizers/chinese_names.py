"""Names in Chinese script: a surname, then one or two characters that context or custom marks as a name."""

import re
from collections.abc import Iterator

from bot.privacy.detection.lexicon import Lexicon
from bot.privacy.detection.recognizers.base import Range, Recognizer
from bot.privacy.detection.text import HAN, MASK, any_of, before, word_set

_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢姚沈"
    "钟姜崔谭陆范汪廖石金韦贾夏付傅方邹熊白孟秦邱侯江尹薛闫阎段雷龙黎史陶贺毛郝顾龚邵万覃武钱戴严莫孔向常汤康"
    "易乔赖文施洪辛柯庄温季萧倪俞殷葛伍聂章鲁岳翟詹申欧耿关兰焦左柳甘祝包宁尚符舒阮纪梅童凌毕裴霍涂苗谷盛曲翁"
    "冉骆蓝路游靳管柴蒙鲍华喻祁蒲房滕屈饶牟艾尤穆卓古吉缪简车项芦麦褚娄窦戚岑景党宫费卜冷晏席卫米柏宗瞿桂佟臧"
    "闵苟邬卞姬仇栾隋刁沙荣巫寇桑郎甄丛仲虞敖巩佘池查麻苑迟邝齐牛樊邢颜庞安"
    "锺"
)
_DOUBLE_SURNAMES = word_set("欧阳 司马 上官 诸葛 司徒 东方 皇甫 尉迟 公孙 慕容 令狐 夏侯 长孙 宇文 端木 南宫")
_SURNAME = re.compile(f"{any_of(_DOUBLE_SURNAMES)}|[{_SURNAMES}]")

_COMMON_IN_GIVEN_NAMES = frozenset(
    "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂英华玉萍红玲芬燕彬鹏辉建国文志海波宁欣婷雪梅琳晶倩颖慧莉"
    "丹云兰凤洁琴珍春菊荣亮俊峰健斌浩宇凯帆鑫博毅龙飞林东成阳晨旭昊然轩涵梓子怡佳嘉雨思诗雅琪瑶璐萌悦晓小"
    "雯薇蕾露婉妍媛茜菲芸莹珊珠瑞琦瑜璇瑾琼淑惠美月秋冬夏青翠素爱香花莲蓉芝荷萱若紫梦心馨可依语彤曦晴岚虹"
    "冰清泽润源江河山川松柏森楠桐杨柳枫振兴德仁义礼智信忠孝永庆福祥贵富宝金银铭锋钢铁锐翔鸿鹤骏腾卫民光耀"
    "辰星天立正世家伯仲学书哲睿聪豪雄威武胜利达远航硕坤乾元亚奇勤安康泰和乐喜一大少长新君卿娇娥姗妮娅婕婧"
    "嫣姣灵玮珂珏璟琛瑛昕昱晖晗晟朗朋友良善贤俭恒恩慈承启彦逸奕亦宏弘伦佑俐俏倪凡剑力劲勋升卓厚向圣培基增"
    "声如宜容宸寒尧峻崇巍希彪彩征忆怀恺悠捷敬斯方昌昭景木权栋梁楚欢歌水汉沐沛治泉洪洲浚淇淼渊湘滨潇炎炜烨"
    "焕煜熙玥珉琨生甜田男皓盛石祖禹程笑筱纯绍继绮维群羽翰育舒艺芊芮芷苗茂茹莎菁萧蓓蔚虎诚谦贝贞越跃轶连迪"
    "进钧钰锦镇雁雷霖霜韬韵顺颜风驰高魁鸣麒麟黎齐兵靖岭澄莺蕴滢翊骁钦筠晔荃苒菡珩铮锟隆震霆霏霄颂馥根全发"
    "传先克兆中丰之乔冠凌初叶园圆坚奎妙姿婵宾岩州巧广庭延开影微念扬晋曼朝"
)
# Everyday words and places that happen to be a surname and such a character.
_EVERYDAY_WORDS = word_set("""
    高兴 高清 高峰 高大 高达 高亮 黄金 黄山 黄河 黄海 白金 白银 白天 白云 金银 金华 金山 金星 金光
    文明 文学 文艺 方向 方正 方圆 安全 安心 安静 安康 安庆 安阳 宁波 宁夏 宁可 周一 周全 周天 江山
    江河 江汉 林木 马力 马达 毛利 万一 万元 石家 田园 苏宁 苏州 苏泰 郑州 徐州 温州 常州 常德 兰州
    柳州 沈阳 唐山 武汉 武昌 包子 包容 房子 房东 车子 车辆 管子 叶子 夏天 夏威 季风 路程 路飞 华丽
    华为 荣耀 舒心 关心 关爱 关连 程方 向东 古风 冷水 冷风 曲奇 梅花 兰花 桂林 桂花 吉林 吉祥 吉利
    孔子 许可 何方 何如 曾经 付清 付全 任一 余生 易生 尚可 项圆 米兰 米家 麦克 沙发 卫生 康复 景德
    蓝山 蓝光 蓝天 雷达 雷雨 龙头 钟东 史诗 童心 欧美 欧元 欧洲 汤圆 齐全 牛顺 温和 温馨 纪念 凌晨
    盛大 申通 钱如 于中 查一 余小 余元 包一 段文 张小 张大 张新 张一 路中 高一 高中 周中 周发 安利
    石子 金子 章子 柜子 毛衣 宝马 罗马
""")

_TITLE = re.compile(
    "先生|女士|小姐|太太|夫人|经理|老师|师傅|医生|阿姨|大爷|同学|老板|主任|主管|总(?![共是额价计数])"
)
_NAMED_BEFORE = re.compile(
    r"(?:姓名|名字|户名|[收寄发]件人|收货人|联系人|持卡人|收款人|开户人|下单人|签收人|叫|抬头)"
    r"[是为写叫改成]{0,2}[: ]{0,2}$"
)
_PERSON_BEFORE = re.compile(r"(?:客户|顾客|买家|会员|用户|客人|同事|我是|这是|[给找跟问帮和])[: ]{0,2}$")
_PERSON_AFTER = re.compile(
    rf"[^{HAN}]|$|的|说|想|要|又|问|在|已|刚|今|昨|收|买|下|反[馈映]|申请|投诉|来|把|给|是|那|这|和|跟|让|打|寄|退|没|不|本人|[也都还吗呢吧了]"
)
_NEVER_IN_A_NAME = re.compile(
    "[的了吗呢吧是说要想又问在已把给和跟让这那也都还没不收退款货单色请号码电话地址们个件]"
)
_GOODS = re.compile("牌|品牌|官方|旗舰|同款|(?:运动|篮球|跑步?|休闲)鞋|羽绒服|[男女童]装")
_KANA = re.compile("[ぁ-ヺ]")
_FAMILIAR = re.compile(r"(?:^|[^大缩最很太较变])[小老]$|姓$")


class ChineseNameRecognizer(Recognizer):
    entity = "PERSON"

    def __init__(self, lexicon: Lexicon) -> None:
        self._simplified = {ord(pair[0]): pair[1] for pair in lexicon.simplifications}
        super().__init__()

    def find(self, text: str) -> Iterator[Range]:
        if text.isascii():
            return
        text, end = text.translate(self._simplified), 0
        for surname in _SURNAME.finditer(text):
            is_japanese = _KANA.search(text, max(0, surname.start() - 8), surname.end() + 8)
            if surname.start() >= end and not is_japanese and (found := _name_end(text, *surname.span())):
                end = found
                yield surname.start(), end


def _name_end(text: str, start: int, given: int) -> int | None:
    lead = before(text, start, 10)
    if _TITLE.match(text, given) and not text.startswith("康师傅", start):  # the noodles
        return given
    if _GOODS.match(text, given + 1) or _GOODS.match(text, given + 2):
        return None  # a brand
    is_named = bool(_NAMED_BEFORE.search(lead))
    is_set_off = bool(_PERSON_BEFORE.search(lead) or not re.search(f"[{HAN}]$", lead))
    is_everyday = text[start : given + 1] in _EVERYDAY_WORDS
    for end in (given + 2, given + 1):
        name = text[given:end]
        if end > len(text) or not re.fullmatch(f"[{HAN}]+", name) or _NEVER_IN_A_NAME.search(name):
            continue
        is_customary = _COMMON_IN_GIVEN_NAMES.issuperset(name)
        ends_cleanly = bool(_PERSON_AFTER.match(text, end) or _TITLE.match(text, end))
        if is_named and (ends_cleanly or is_customary):
            return end
        if is_customary and is_everyday and len(name) == 2 and is_set_off and ends_cleanly:
            return end
        if is_everyday:
            continue
        if is_customary and (is_set_off or ends_cleanly or len(name) == 2):
            return end
        beside_other_data = MASK in text[max(0, start - 2) : end + 2] and not re.search(
            f"[{HAN}]", lead[-1:] + text[end : end + 1]
        )
        among_commonest = text[start] in _SURNAMES[:11]
        if (
            ends_cleanly
            and is_set_off
            and among_commonest
            and (beside_other_data or _PERSON_BEFORE.search(lead))
        ):
            return end
    if _FAMILIAR.search(lead) and _PERSON_AFTER.match(text, given) and text[start] in _SURNAMES[:60]:
        return given
    return None
