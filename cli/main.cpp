#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "cli/commands.hpp"

namespace regraft::cli {
namespace {

/// The command that the arguments ask for.
using Command = std::function<int()>;

void add_run(CLI::App& app, RunArguments& arguments, Command& command) {
  CLI::App& run =
      *app.add_subcommand("run", "Rewrite a model")->callback([&] { command = [&] { return cli::run(arguments); }; });
  // Each of these takes one value at a time, so that the model can follow it.
  const auto repeatable = [](CLI::Option* option, const char* value) {
    return option->type_name(value)->allow_extra_args(false);
  };
  run.add_option("model", arguments.model, "The model to read")->type_name("MODEL")->required();
  run.add_option("-o,--output", arguments.output, "Where to write the result")->type_name("FILE")->required();
  repeatable(run.add_option("--rules", arguments.options.rule_files, "Add your rules"), "FILE");
  run.add_flag("--only", arguments.options.only_rule_files,
               "Run nothing but your rules: no built-in rule, folding or merging");
  run.add_option("--pipeline", arguments.options.pipeline,
                 "A built-in pipeline, or your own; `none` only reads and writes")
      ->type_name("NAME|FILE");
  repeatable(run.add_option("--disable", arguments.options.disabled_rules, "Leave a rule out"), "RULE");
  const auto add_shapes = [&](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      if (const std::string fault = add_input_shape(text, arguments.assumptions); !fault.empty())
        throw CLI::ValidationError("--input-shape", fault);
    }
  };
  repeatable(run.add_option_function<std::vector<std::string>>("--input-shape", add_shapes,
                                                               "Fix an input's shape, as in x:1,3,224,224"),
             "NAME:SIZES");
  repeatable(run.add_option("--assume", arguments.assumptions.sizes, "Bound an input's named size, as in 'batch >= 1'"),
             "FACT");
  run.add_option("--report", arguments.report, "Write what was done, as JSON")
      ->type_name("FILE.json")
      ->check([](const std::string& path) {
        return CLI::detail::to_lower(path).ends_with(".json") ? "" : "the file's name must end in .json";
      });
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
  add_run(app, run_arguments, command);
  Files files;
  add("check", "Find the mistakes in rules files", [&] { return check(files); })
      ->add_option("files", files)
      ->type_name("RULES")
      ->required();
  add("test", "Run the tests in rules files", [&] { return test(files); })
      ->add_option("files", files)
      ->type_name("RULES")
      ->required();
  std::filesystem::path model;
  add("show", "Print a model as text", [&] { return show(model); })
      ->add_option("model", model)
      ->type_name("MODEL")
      ->required();
  std::string dialect = "onnx";
  bool lists_operators = false;
  CLI::App& list = *add("rules", "List the built-in rules", [&] { return rules(dialect, lists_operators); });
  list.add_option("--dialect", dialect, "Whose rules")->type_name("NAME")->capture_default_str();
  list.add_flag("--operators", lists_operators, "List the declared operators instead, with their versions");

  try {
    app.parse(argument_count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kDone : kBadUsage;
  }
  if (command) return command();
  fmt::print(stderr, "{}", app.help());
  return kBadUsage;
}

}  // namespace

void print_error(const Error& error) {
  fmt::print(stderr, "{}{}\n", error.diagnostics().empty() ? "regraft: " : "", error.what());
}

}  // namespace regraft::cli

int main(int argument_count, char** arguments) {
  // A file that outgrows its limit then fails like any other write, and is cleaned up.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  try {
    return regraft::cli::parse_and_run(argument_count, arguments);
  } catch (const regraft::Error& error) {
    regraft::cli::print_error(error);
  } catch (const std::bad_alloc&) {
    regraft::cli::print_error(regraft::Error("out of memory"));
  } catch (const std::exception& error) {
    regraft::cli::print_error(regraft::Error(error.what()));
  }
  return regraft::cli::kFailed;
}
