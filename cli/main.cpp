#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <regraft/spelling.hpp>
#include <regraft/version.hpp>

#include "cli/commands.hpp"

namespace regraft::cli {
namespace {

/// The command that the arguments ask for.
using Command = std::function<int()>;

/// Such an option takes one value at a time, so that the model can follow it.
void repeatable(CLI::Option* option, const char* value) { option->type_name(value)->allow_extra_args(false); }

template <class Count>
CLI::Option* add_count(CLI::App& app, const char* name, Count& count, const char* help) {
  const auto fault = [](const std::string& text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos ? "" : "this is no count";
  };
  // CLI11 would read a leading zero as octal.
  const auto decimal = [](std::string text) {
    return text.erase(0, std::min(text.find_first_not_of('0'), text.size() - 1));
  };
  return app.add_option(name, count, help)->type_name("N")->transform(decimal)->check(fault);
}

void add_plugin_flag(CLI::App& app, Natives& natives) {
  const auto load = [&natives](const std::vector<std::string>& libraries) {
    for (const std::string& library : libraries) natives.load(library);
  };
  repeatable(app.add_option_function<std::vector<std::string>>("--plugin", load, "Add a shared library's natives"),
             "LIB");
}

/// The flags that say which rules there are, and what they may rely on.
void add_rule_flags(CLI::App& app, Files& files, std::map<std::string, std::string>& parameters,
                    Assumptions& assumptions) {
  repeatable(app.add_option("--rules", files, "Add your rules"), "FILE");
  const auto set = [&](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const size_t sign = text.find('=');
      if (sign == std::string::npos)
        throw CLI::ValidationError("--set", fmt::format("{:?} is not of the form NAME=VALUE", text));
      parameters[text.substr(0, sign)] = text.substr(sign + 1);
    }
  };
  repeatable(app.add_option_function<std::vector<std::string>>("--set", set, "Give a `param` of the rules a value"),
             "NAME=VALUE");
  const auto add_shapes = [&](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      if (const std::string fault = add_input_shape(text, assumptions); !fault.empty())
        throw CLI::ValidationError("--input-shape", fault);
    }
  };
  repeatable(app.add_option_function<std::vector<std::string>>("--input-shape", add_shapes,
                                                               "Fix an input's shape, as in x:1,3,224,224"),
             "NAME:SIZES");
  repeatable(app.add_option("--assume", assumptions.sizes, "Bound an input's named size, as in 'batch >= 1'"), "FACT");
}

void add_model(CLI::App& app, std::filesystem::path& model) {
  app.add_option("model", model, "The model to read")->type_name("MODEL")->required();
}

void add_flags(CLI::App& run, RunArguments& arguments) {
  add_model(run, arguments.model);
  run.add_option("-o,--output", arguments.output, "Where to write the result")->type_name("FILE")->required();
  add_rule_flags(run, arguments.options.rule_files, arguments.options.parameters, arguments.assumptions);
  add_plugin_flag(run, arguments.options.natives);
  run.add_flag("--only", arguments.options.only_rule_files,
               "Run nothing but your rules: no built-in rule, folding or merging");
  run.add_option("--pipeline", arguments.options.pipeline,
                 "A built-in pipeline, or your own; `none` only reads and writes")
      ->type_name("NAME|FILE");
  add_count(run, "--opset", arguments.options.opset, "Lift the model to this opset first");
  repeatable(run.add_option("--disable", arguments.options.disabled_rules, "Leave a rule out"), "RULE");
  run.add_flag("!--no-fold", arguments.options.folds, "Do not turn nodes whose results are known into constants");
  repeatable(run.add_option("--keep-output", arguments.kept_outputs, "Make such values the only outputs"), "NAME");
  run.add_flag("--freeze-initializers", arguments.freezes_initializers,
               "Treat initializers that are listed as inputs as constants");
  const std::map<std::string, ExternalData> choices{
      {"auto", ExternalData::automatic}, {"always", ExternalData::always}, {"never", ExternalData::never}};
  const auto choose = [&arguments, choices](const std::string& name) {
    if (!choices.contains(name)) {
      throw CLI::ValidationError("--external-data", fmt::format("{:?} is not one of auto, always and never{}", name,
                                                                did_you_mean(name, {"auto", "always", "never"})));
    }
    arguments.external_data = choices.at(name);
  };
  run.add_option_function<std::string>("--external-data", choose, "Whether large tensors go to a data file")
      ->type_name("auto|always|never");
  run.add_option("--report", arguments.report, "Write what was done, as JSON or as a web page")
      ->type_name("FILE.{json,html}")
      ->check([](const std::string& path) {
        return extension_of(path) == ".json" || extension_of(path) == ".html"
                   ? ""
                   : "the file's name must end in .json or .html";
      });
  run.add_flag("--trace", arguments.traces, "Print each rewrite, fold and merge as a diff");
  add_count(run, "--stop-after", arguments.stop_after, "Write the model as it is after so many steps of the trace");
}

void add_flags(CLI::App& match, MatchArguments& arguments) {
  match.add_option("pattern", arguments.pattern, "As in 'Relu(Conv(x, w)) where w.shape[0] > 64'")
      ->type_name("PATTERN")
      ->required();
  add_model(match, arguments.model);
  CLI::Option* count = match.add_flag("--count", arguments.only_counts, "Print only how many there are");
  match.add_flag("--json", arguments.is_json, "Print them as JSON")->excludes(count);
  add_rule_flags(match, arguments.options.rule_files, arguments.options.parameters, arguments.options.assumptions);
  add_plugin_flag(match, arguments.options.natives);
}

void add_flags(CLI::App& explain, ExplainArguments& arguments) {
  explain.add_option("rule", arguments.rule, "A built-in rule, or one from --rules")->type_name("RULE")->required();
  add_model(explain, arguments.model);
  explain.add_option("--node", arguments.node, "Try the rule at this node alone")->type_name("NAME");
  add_count(explain, "--most", arguments.most, "How many nodes to list")->capture_default_str();
  add_rule_flags(explain, arguments.options.rule_files, arguments.options.parameters, arguments.options.assumptions);
  add_plugin_flag(explain, arguments.options.natives);
}

void add_flags(CLI::App& show, ShowArguments& arguments) {
  add_model(show, arguments.model);
  CLI::Option* dot = show.add_flag("--dot", arguments.is_dot, "Print it for Graphviz");
  CLI::Option* around =
      show.add_option("--around", arguments.around, "Draw only what is near this node")->type_name("NODE")->needs(dot);
  add_count(show, "--radius", arguments.radius, "How many edges away is near")->capture_default_str()->needs(around);
}

void add_flags(CLI::App& list, RulesArguments& arguments) {
  list.add_option("--dialect", arguments.dialect, "Whose rules")->type_name("NAME")->capture_default_str();
  CLI::Option* operators = list.add_flag("--operators", arguments.lists_operators,
                                         "List the declared operators instead, with their versions");
  list.add_flag("--markdown", arguments.is_markdown, "List the rules with their comments, as a page")
      ->excludes(operators);
}

void add_flags(CLI::App& verify, VerifyOptions& options) {
  repeatable(verify.add_option("--rule", options.rules, "Verify only this rule"), "RULE");
  add_count(verify, "--variants", options.variants, "How many graphs to try for each rule")->capture_default_str();
  add_count(verify, "--seed", options.seed, "Another seed tries other graphs")->capture_default_str();
  verify.add_option("--target", options.target, "Refute a rule that builds what this file forbids")->type_name("RULES");
  verify.add_flag("!--no-shrink", options.shrinks, "Print a counterexample as it was found");
}

/// A misspelled flag or command causes other errors, so it is named in their place. Empty if there is none.
std::string unknown_word(const CLI::App& app) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  const CLI::App& scope = chosen.empty() ? app : *chosen.front();
  std::vector<std::string> known;
  for (const CLI::App* command : scope.get_subcommands({})) known.push_back(command->get_name());
  for (const CLI::Option* flag : scope.get_options()) {
    for (const std::string& name : flag->get_lnames()) known.push_back("--" + name);
  }
  for (const std::string& argument : scope.remaining()) {
    const std::string word = argument.substr(0, argument.find('='));
    if (word == "--" || (!word.starts_with('-') && !chosen.empty())) continue;
    return fmt::format("there is no {} `{}`{}", word.starts_with('-') ? "flag" : "command", word,
                       did_you_mean(word, known));
  }
  return {};
}

int parse_and_run(int argument_count, char** arguments) {
  CLI::App app("Regraft rewrites graphs by rules.", "regraft");
  app.set_version_flag("--version", "regraft " REGRAFT_VERSION);
  app.require_subcommand(0, 1);
  Command command;
  const auto add = [&](const char* name, const char* help, const Command& own) {
    return app.add_subcommand(name, help)->callback([&command, own] { command = own; });
  };

  RunArguments run_arguments;
  add_flags(*add("run", "Rewrite a model", [&] { return run(run_arguments); }), run_arguments);
  MatchArguments match_arguments;
  add_flags(*add("match", "Find a pattern in a model", [&] { return match(match_arguments); }), match_arguments);
  ExplainArguments explain_arguments;
  add_flags(*add("explain", "Say why a rule does not fire", [&] { return explain(explain_arguments); }),
            explain_arguments);
  Files files;
  Natives natives;
  CLI::App& checks = *add("check", "Find the mistakes in rules files", [&] { return check(files, natives); });
  checks.add_option("files", files)->type_name("RULES")->required();
  add_plugin_flag(checks, natives);
  bool updates = false;
  CLI::App& tests = *add("test", "Run the tests in rules files", [&] { return test(files, updates, natives); });
  tests.add_option("files", files)->type_name("RULES")->required();
  tests.add_flag("--update", updates, "Write what a rule leaves into each `expect` that differs");
  add_plugin_flag(tests, natives);
  VerifyOptions verify_options;
  CLI::App& verifier =
      *add("verify", "Look for graphs whose results your rules change", [&] { return verify(files, verify_options); });
  verifier.add_option("files", files)->type_name("RULES")->required();
  add_flags(verifier, verify_options);
  add_plugin_flag(verifier, verify_options.natives);
  ShowArguments show_arguments;
  add_flags(*add("show", "Print a model as text, or for Graphviz", [&] { return show(show_arguments); }),
            show_arguments);
  RulesArguments rules_arguments;
  add_flags(*add("rules", "List the built-in rules", [&] { return rules(rules_arguments); }), rules_arguments);

  try {
    app.parse(argument_count, arguments);
  } catch (const CLI::ParseError& error) {
    const std::string unknown = error.get_exit_code() != 0 ? unknown_word(app) : "";
    const int status = unknown.empty() ? app.exit(error) : app.exit(CLI::ValidationError(unknown));
    return status == 0 ? kDone : kBadUsage;
  }
  if (command) return command();
  fmt::print(stderr, "{}", app.help());
  return kBadUsage;
}

}  // namespace
}  // namespace regraft::cli

int main(int argument_count, char** arguments) {
  // A file that outgrows its limit then fails like any other write, and is cleaned up.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  try {
    const int status = regraft::cli::parse_and_run(argument_count, arguments);
    regraft::cli::finish_printing();
    return status;
  } catch (const regraft::Error& error) {
    regraft::cli::print_error(error);
  } catch (const std::bad_alloc&) {
    regraft::cli::print_error(regraft::Error("out of memory"));
  } catch (const std::exception& error) {
    regraft::cli::print_error(regraft::Error(error.what()));
  }
  return regraft::cli::kFailed;
}
