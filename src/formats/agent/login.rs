//! Where each agent keeps its login, and which of the user's credentials it needs.

use crate::formats::pattern::pattern;
use crate::model::member::Agent;

/// The keys of the model providers. A name that ends in `*` stands for all that start so.
pub const PROVIDER_KEYS: [&str; 24] = [
    "ANTHROPIC_*",
    "CLAUDE_*",
    "OPENAI_*",
    "CODEX_*",
    "AZURE_OPENAI_*",
    "AZURE_API_KEY",
    "GEMINI_*",
    "GOOGLE_API_KEY",
    "GOOGLE_GENERATIVE_AI_API_KEY",
    "OPENCODE_*",
    "OPENROUTER_*",
    "AWS_BEARER_TOKEN_BEDROCK",
    "CEREBRAS_*",
    "COHERE_*",
    "DASHSCOPE_*",
    "DEEPSEEK_*",
    "FIREWORKS_*",
    "GROQ_*",
    "MISTRAL_*",
    "MOONSHOT_*",
    "OLLAMA_*",
    "TOGETHER_*",
    "XAI_*",
    "ZHIPU_*",
];

/// An agent's own files, as places that start with `~` or a variable.
pub struct Home {
    /// It writes these.
    pub state: &'static [&'static str],
    /// No other command reads these.
    pub logins: &'static [&'static str],
    /// These may say which provider it uses.
    pub settings: &'static [&'static str],
}

pub fn home(agent: Agent) -> Home {
    match agent {
        Agent::Claude => Home {
            state: &["$CLAUDE_CONFIG_DIR/", "$XDG_CACHE_HOME/claude-cli-nodejs/"],
            logins: &["$CLAUDE_CONFIG_DIR", "~/.claude.json", "~/.claude.json.backup"],
            settings: &["$CLAUDE_CONFIG_DIR/settings.json"],
        },
        Agent::Codex => Home {
            state: &["$CODEX_HOME/"],
            logins: &["$CODEX_HOME"],
            settings: &["$CODEX_HOME/config.toml"],
        },
        Agent::Gemini => Home {
            state: &["$GEMINI_CLI_HOME/.gemini/"],
            logins: &["$GEMINI_CLI_HOME/.gemini"],
            settings: &["$GEMINI_CLI_HOME/.gemini/settings.json", "$GEMINI_CLI_HOME/.gemini/.env"],
        },
        Agent::OpenCode => Home {
            state: &[
                "$XDG_DATA_HOME/opencode/",
                "$XDG_STATE_HOME/opencode/",
                "$XDG_CACHE_HOME/opencode/",
                "$XDG_CONFIG_HOME/opencode/",
            ],
            logins: &["$XDG_DATA_HOME/opencode", "$XDG_CONFIG_HOME/opencode"],
            settings: &[
                "$XDG_CONFIG_HOME/opencode/opencode.json",
                "$XDG_CONFIG_HOME/opencode/opencode.jsonc",
                "$OPENCODE_CONFIG",
            ],
        },
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Credentials {
    pub variables: Vec<String>,
    pub stores: Vec<&'static str>,
}

/// `settings` is all that configures the agent: its files, the variables, its model and arguments.
pub fn credentials(agent: Agent, settings: &str) -> Credentials {
    let own: &[&str] = match agent {
        Agent::Claude => &["ANTHROPIC_*", "CLAUDE_*"],
        Agent::Codex => &["OPENAI_*", "CODEX_*"],
        Agent::Gemini => &["GEMINI_*", "GOOGLE_API_KEY"],
        Agent::OpenCode => &PROVIDER_KEYS,
    };
    let mut needed =
        Credentials { variables: own.iter().map(ToString::to_string).collect(), stores: vec![] };

    let named = match agent {
        Agent::Codex => Some(pattern!(r#"env_key *= *["']?([A-Za-z0-9_]+)"#)),
        Agent::OpenCode => Some(pattern!(r#""apiKey" *: *"\{env:([A-Za-z0-9_]+)\}"#)),
        Agent::Claude | Agent::Gemini => None,
    };
    let named = named.into_iter().flat_map(|pattern| pattern.captures_iter(settings));
    needed.variables.extend(named.map(|found| found[1].to_owned()));

    let is_on = |switch: &str| {
        let mut values = settings.split(switch).skip(1);
        values
            .any(|rest| rest.trim_start_matches(['"', ':', '=', ' ']).starts_with(['1', 't', 'T']))
    };
    let (uses_aws, uses_google) = match agent {
        Agent::Claude => (is_on("CLAUDE_CODE_USE_BEDROCK"), is_on("CLAUDE_CODE_USE_VERTEX")),
        Agent::Gemini => {
            (false, is_on("GOOGLE_GENAI_USE_VERTEXAI") || settings.contains("vertex-ai"))
        }
        Agent::Codex | Agent::OpenCode => {
            (settings.contains("amazon-bedrock"), settings.contains("google-vertex"))
        }
    };
    if uses_aws {
        needed.variables.push("AWS_*".to_owned());
        needed.stores.extend(["~/.aws", "$AWS_SHARED_CREDENTIALS_FILE"]);
        needed.stores.push("$AWS_WEB_IDENTITY_TOKEN_FILE");
    }
    if uses_google {
        needed.variables.push("GOOGLE_*".to_owned());
        needed.stores.extend(["$XDG_CONFIG_HOME/gcloud", "$GOOGLE_APPLICATION_CREDENTIALS"]);
    }
    needed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_gets_a_clouds_credentials_only_if_that_cloud_serves_its_model() {
        let has_aws = |agent, settings| credentials(agent, settings).stores.contains(&"~/.aws");
        assert!(has_aws(Agent::Claude, "CLAUDE_CODE_USE_BEDROCK=1"));
        assert!(has_aws(Agent::Claude, r#"{"env": {"CLAUDE_CODE_USE_BEDROCK": "true"}}"#));
        assert!(has_aws(Agent::OpenCode, "amazon-bedrock/some-model"));
        assert!(!has_aws(Agent::Claude, "CLAUDE_CODE_USE_BEDROCK=0"));
        assert!(!has_aws(Agent::Gemini, "CLAUDE_CODE_USE_BEDROCK=1"));
    }

    #[test]
    fn an_agent_gets_the_key_that_its_settings_name_for_its_provider() {
        let settings = "env_key = \"OUR_KEY\"\nbearer_token_env_var = \"GITHUB_TOKEN\"";
        assert_eq!(
            credentials(Agent::Codex, settings).variables,
            ["OPENAI_*", "CODEX_*", "OUR_KEY"]
        );
        assert_eq!(credentials(Agent::Claude, settings).variables, ["ANTHROPIC_*", "CLAUDE_*"]);
    }
}
