//! The providers of language models that lodemap knows.

/// The protocol that a provider speaks.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Protocol {
    Anthropic,
    OpenAi,
    Gemini,
    /// Ollama's own API. Its imitation of OpenAI's has no way to set the size of the context.
    Ollama,
    /// A local program that takes the prompt and prints the answer.
    Command,
}

/// Each row has a provider's name, its protocol, its default address and the environment variable
/// that holds its key. An empty string means that it has none.
pub(crate) const PROVIDERS: [(&str, Protocol, &str, &str); 10] = [
    ("anthropic", Protocol::Anthropic, "https://api.anthropic.com", "ANTHROPIC_API_KEY"),
    ("openai", Protocol::OpenAi, "https://api.openai.com/v1", "OPENAI_API_KEY"),
    ("gemini", Protocol::Gemini, "https://generativelanguage.googleapis.com", "GEMINI_API_KEY"),
    ("openrouter", Protocol::OpenAi, "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    ("groq", Protocol::OpenAi, "https://api.groq.com/openai/v1", "GROQ_API_KEY"),
    ("mistral", Protocol::OpenAi, "https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
    ("ollama", Protocol::Ollama, "http://localhost:11434/v1", ""),
    ("llama.cpp", Protocol::OpenAi, "http://localhost:8080/v1", ""),
    ("compatible", Protocol::OpenAi, "", ""),
    ("command", Protocol::Command, "", ""),
];

pub(super) fn names() -> Vec<&'static str> {
    PROVIDERS.iter().map(|&(name, ..)| name).collect()
}

/// Returns the variable in which users of `provider` keep its key, such as `OPENAI_API_KEY`.
pub(super) fn key_variable(provider: &str) -> Option<&'static str> {
    let &(.., variable) =
        PROVIDERS.iter().find(|(name, ..)| name.eq_ignore_ascii_case(provider))?;
    (!variable.is_empty()).then_some(variable)
}
