//! The English phrases of each sign. They are in lower case, have no apostrophes, and are separated
//! by `|`. One that starts with `^` counts only at the start of a clause.

use super::weights::Evidence;

pub(super) const PHRASES: [(Evidence, &str); 14] = [
    (
        Evidence::Permanence,
        "always|never|ever|from now on|from here on|henceforth|next time|in future|in the future|\
         for future|for the future|going forward|moving forward|anymore|any more|whenever|\
         every time|everytime|each time|any time|anytime|no longer|in all cases|by default|\
         in general|generally|usually|for good|everywhere|anywhere|at all times|permanently|\
         before committing|before you commit|before pushing|after each|after every|any new|all new|\
         every new|nothing new|across the board|around here|in this project|in this repo|\
         in this codebase|in this package|on this team|for the last time|the default|when i say",
    ),
    (
        Evidence::Reminder,
        "remember|rememebr|remeber|keep in mind|bear in mind|dont forget|do not forget|you forgot|\
         remind|reminder|note that|^note|^important|fyi|for context|understand that|know this|\
         know that|so you know|be aware|for reference|write this down|write that down|make a note|\
         take note|memorize|memorise|to your memory",
    ),
    (
        Evidence::RuleName,
        "rule|rules|convention|conventions|policy|guideline|guidelines|standard|standards|habit|\
         habits|as per|practice|practices|principle|principles|mdc|agents md|claude md|gemini md|\
         cursorrules|source of truth|consistent|consistently|consistency|naming|our workflow|\
         our process|style guide|house style|how we do|decided|decision|settled on|agreed|we picked|\
         we chose|the deal",
    ),
    (
        Evidence::Prohibition,
        "^dont|^do not|^stop|^never|^avoid|^no more|^enough|^quit|please dont|please do not|\
         please stop|and dont|but dont|and do not|just dont|shouldnt|should not|mustnt|must not|\
         dont want|do not want|dont use|do not use|dont need|do not need|no need|not allowed|\
         cant use|cannot use|we cant|we dont|we do not|we wont|not to|stop using|stop adding|\
         stop making|forbidden|banned|frozen|off limits|hardcode|hard code|hardcoded|hardcoding",
    ),
    (
        Evidence::Contrast,
        "^not|but not|and not|instead|rather|as opposed|is not|isnt|not the|not a|not in|not on|\
         not my|not what|not something|not using|im not|i am not|were not|we are not|it not|\
         its not",
    ),
    (
        Evidence::Obligation,
        "should|must|need to|needs to|have to|has to|supposed to|ought to|meant to|belongs|\
         belong|lives in|live in|goes in|required",
    ),
    (
        Evidence::Team,
        "we use|we dont|we do|we want|we moved|we switched|we rely|we are|were using|were working|\
         we have|we only|we keep|we run|we should|we shouldnt|we need|we prefer|we cant|we decided|\
         we always|we never|our|this repo|this project|the repo|the workspace|codebase|monorepo",
    ),
    (
        Evidence::Means,
        "use|uses|using|run with|run it with|through|via|switch to|switched|switching to|moved to|\
         migrated|set up|stick|going with|deprecated",
    ),
    (
        Evidence::WhoActs,
        "myself|yourself|by hand|manually|on my own|tell me what|give me the steps|ask me|\
         ask first|ask before|check with me|without asking|without checking|without my|your own|\
         unless i|until i|my permission|my approval",
    ),
    (Evidence::OwnIntent, "^ill|i will|let me|i can do|i run|i do|leave that to me|leave it to me"),
    (
        Evidence::Objection,
        "^no|^nope|wrong|thats not|that is not|why are you|why did you|why are we|why do you|\
         why would you|i told|told you|i said|i asked|you keep|keeps|youre using|you are using|\
         you used|youve got|didnt i|my instructions|incorrect|how many times",
    ),
    (Evidence::Universal, "each|every|all|any|only|single|one"),
    (
        Evidence::Preference,
        "prefer|preferred|preference|i like|i dont like|i hate|i want you to|id rather|intending|\
         intend|i expect",
    ),
    (Evidence::Symptom, "still|doesnt|not working|error|errors|broken|again|now it|seems"),
];
