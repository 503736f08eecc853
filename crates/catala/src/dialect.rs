//! The words of Catala in each of its natural languages.

use std::path::Path;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    English,
    French,
    Polish,
}

macro_rules! vocabulary {
    ($(#[$doc:meta])* $name:ident { $($word:ident $en:literal $fr:literal $pl:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($word,)* }

        impl $name {
            const ALL: &[$name] = &[$($name::$word,)*];

            pub fn spelt(self, dialect: Dialect) -> &'static str {
                (match self { $($name::$word => [$en, $fr, $pl],)* })[dialect as usize]
            }
        }
    };
}

vocabulary! {
    /// Never a name. Any white space may stand between the words of one.
    Keyword {
        All "all" "tout" "wszystkie",
        Among "among" "parmi" "wśród",
        And "and" "et" "i",
        AndThen "and then" "puis" "and then",
        Anything "anything" "n'importe quel" "cokolwiek",
        Assertion "assertion" "assertion" "asercja",
        ButReplace "but replace" "mais en remplaçant" "ale zastąpić",
        Combine "combine" "combine" "połączyć",
        Condition "condition" "condition" "warunek",
        Consequence "consequence" "conséquence" "konsekwencja",
        Contains "contains" "contient" "zawiera",
        Content "content" "contenu" "typu",
        Context "context" "contexte" "kontekst",
        Data "data" "donnée" "dane",
        Date "date" "date" "czas",
        Day "day" "jour" "dzień",
        Declaration "declaration" "déclaration" "deklaracja",
        Decreasing "in decreasing order" "par ordre décroissant" "by decreasing order",
        Definition "definition" "définition" "definicja",
        DependsOn "depends on" "dépend de" "zależy od",
        Down "down" "inférieur" "dół",
        Else "else" "sinon" "inaczej",
        Enumeration "enumeration" "énumération" "enumeracja",
        Equals "equals" "égal à" "wynosi",
        Exception "exception" "exception" "wyjątek",
        Exists "exists" "existe" "istnieje",
        External "external" "externe" "external",
        False "false" "faux" "fałsz",
        For "for" "pour" "dla",
        Fulfilled "fulfilled" "rempli" "spełnione",
        If "if" "si" "jeżeli",
        In "in" "dans" "w",
        Increasing "in increasing order" "par ordre croissant" "by increasing order",
        Initially "initially" "initialement" "początkowo",
        Input "input" "entrée" "wejście",
        Internal "internal" "interne" "wewnętrzny",
        Is "is" "est" "jest",
        Label "label" "étiquette" "etykieta",
        Let "let" "soit" "niech",
        ListOf "list of" "liste de" "lista",
        MapEach "map each" "transforme chaque" "plan każdy",
        Match "match" "selon" "pasuje",
        Maximum "maximum" "maximum" "maksimum",
        Minimum "minimum" "minimum" "minimum",
        Month "month" "mois" "miesiąc",
        Not "not" "non" "nie",
        Of "of" "de" "z",
        OptionalOf "optional of" "optionnel de" "opcjonalny",
        Or "or" "ou" "lub",
        OrIfListEmpty "or if list empty" "ou si liste vide" "lub jeżeli lista pusta",
        Output "output" "résultat" "wyjście",
        Rule "rule" "règle" "zasada",
        Scope "scope" "champ d'application" "zakres",
        Sort "sort" "trie" "sort",
        State "state" "état" "stan",
        Structure "structure" "structure" "struktura",
        Such "such" "tel" "takie że",
        Sum "sum" "somme" "suma",
        That "that" "que" "to",
        Then "then" "alors" "wtedy",
        To "to" "en" "do",
        True "true" "vrai" "prawda",
        Type "type" "type" "rodzaj",
        UnderCondition "under condition" "sous condition" "pod warunkiem",
        Up "up" "supérieur" "górę",
        WeHave "we have" "on a" "mamy",
        With "with" "avec" "wraz z",
        WithPattern "with pattern" "sous forme" "ze wzorem",
        Xor "xor" "ou bien" "albo",
        Year "year" "an" "rok",
    }
}

vocabulary! {
    /// Read as a name, with a meaning of its own in some places.
    Builtin {
        Absent "Absent" "Absent" "Nieobecny",
        Boolean "boolean" "booléen" "zerojedynkowy",
        CodeLocation "code_location" "position_source" "code_location",
        Decimal "decimal" "décimal" "dziesiętny",
        Duration "duration" "durée" "czastrwania",
        Impossible "impossible" "impossible" "niemożliwe",
        Integer "integer" "entier" "całkowita",
        Money "money" "argent" "pieniądze",
        Number "number" "nombre" "liczba",
        Present "Present" "Présent" "Obecny",
        Round "round" "arrondi" "zaokrąglony",
    }
}

/// How a dialect writes amounts and decimals.
pub struct Numerals {
    pub point: char,
    pub thousands: char,
    pub currency: &'static str,
    pub currency_leads: bool,
}

/// The words of the lines that start with `>`.
pub struct Directives {
    pub include: &'static str,
    pub using: &'static str,
    pub alias: &'static str,
}

impl Dialect {
    pub const ALL: [Dialect; 3] = [Dialect::English, Dialect::French, Dialect::Polish];

    pub fn of_path(path: &Path) -> Option<Dialect> {
        Dialect::split_file_name(path.file_name()?.to_str()?).map(|(_, dialect)| dialect)
    }

    /// The name without its extensions, and the dialect that they give.
    pub fn split_file_name(name: &str) -> Option<(&str, Dialect)> {
        let (stem, extension) = name.strip_suffix(".md").unwrap_or(name).rsplit_once('.')?;
        Some((stem, Dialect::ALL.into_iter().find(|dialect| dialect.extension() == extension)?))
    }

    pub fn extension(self) -> &'static str {
        ["catala_en", "catala_fr", "catala_pl"][self as usize]
    }

    pub fn numerals(self) -> Numerals {
        let (point, thousands, currency) =
            [('.', ',', "$"), (',', ' ', "€"), ('.', ',', "PLN")][self as usize];
        Numerals { point, thousands, currency, currency_leads: self == Dialect::English }
    }

    pub fn directives(self) -> Directives {
        match self {
            Dialect::French => {
                Directives { include: "Inclusion", using: "Usage de", alias: "en tant que" }
            }
            _ => Directives { include: "Include", using: "Using", alias: "as" },
        }
    }

    pub fn builtin(self, name: &str) -> Option<Builtin> {
        Builtin::ALL.iter().copied().find(|builtin| builtin.spelt(self) == name)
    }

    /// The keywords whose first word this is, longest first.
    pub fn keywords_from(self, word: &str) -> &'static [Keyword] {
        type Index = FxHashMap<&'static str, Vec<Keyword>>;
        static INDEXES: [OnceLock<Index>; 3] = [const { OnceLock::new() }; 3];
        let index = INDEXES[self as usize].get_or_init(|| {
            let mut keywords = Keyword::ALL.to_vec();
            keywords.sort_by_key(|keyword| std::cmp::Reverse(keyword.spelt(self).len()));
            let mut index = Index::default();
            for keyword in keywords {
                let first = keyword.spelt(self).split(' ').next().unwrap_or_default();
                index.entry(first).or_default().push(keyword);
            }
            index
        });
        index.get(word).map_or(&[], Vec::as_slice)
    }
}
