#include "grammar/parser.hpp"

#include <fmt/format.h>

#include <array>

#include "grammar/directives.ipp"

namespace regraft::syntax {
namespace {

// NOLINTBEGIN(readability-identifier-naming, bugprone-chained-comparison): this is BNF, where `a > b` means that b must
// follow.
namespace grammar {

using x3::lit;

// Characters.

const auto digit = x3::char_('0', '9');
const auto capital = x3::char_('A', 'Z');
const auto letter = x3::char_('a', 'z') | capital | '_';
const auto word_character = letter | digit;
const auto word = letter >> *word_character;
const auto exponent = (lit('e') | 'E') >> -(lit('+') | '-') >> +digit;
const auto quoted = '"' >> *(('\\' >> ~x3::char_('\n')) | (x3::char_ - '"' - '\n')) >
                    labelled("a closing `\"`", lit('"'));
const auto reserved = (lit("and") | "or" | "not" | "in" | "if" | "then" | "else" | "for" | "let" | "where" | "each" |
                       "shared" | "const" | "by") >>
                      !word_character;

// Tokens.

auto mark(const char* text) { return token(text, lit(text)); }
auto keyword(const char* text) { return token(text, lit(text) >> !word_character); }
auto symbol(const auto& subject) { return tree(Form::symbol, subject); }

const auto equals = token("=", '=' >> !(lit('=') | '>'));
const auto minus = token("-", '-' >> !lit('>'));
const auto question = token("?", '?' >> !lit('?'));
const auto any_name = tree(Form::name, token("a name", word));
const auto name = tree(Form::name, token("a name", !reserved >> word));
const auto dotted_name = tree(Form::name, token("a name", word % '.'));
const auto operator_name = tree(Form::name, token("an operator", *(word >> '.') >> capital >> *word_character));
const auto path =
    tree(Form::name, token("a path", quoted | +(word_character | '/' | '.' | '-' | x3::char_('\x80', '\xff'))));
const auto integer = tree(Form::integer, token("a whole number", -lit('-') >> +digit));
const auto real = tree(Form::real, token("a number", -lit('-') >> +digit >> (('.' >> +digit >> -exponent) | exponent)));
const auto string = tree(Form::string, token("a quoted text", quoted));

/// Items between brackets, with commas between them and perhaps one after.
auto enclosed(const char* open, const auto& item, const char* close, const char* expected) {
  return labelled(open, mark(open) >> -(item % mark(",") >> -mark(",")) > labelled(expected, mark(close)));
}

// Expressions.

const x3::rule<class Expression> expression = "an expression";
const x3::rule<class Negation> negation = "an expression";
const x3::rule<class Sum> sum = "an expression";
const x3::rule<class Factor> factor = "an expression";
const x3::rule<class Primary> primary = "an expression";
const x3::rule<class Term> term = "an expression";
const x3::rule<class Target> target = "a name";
const x3::rule<class Parameter> parameter = "a name";
const x3::rule<class Arguments> arguments = "(";
const x3::rule<class Block> graph_block = "{";

auto infix(const auto& operators, const auto& operand) {
  return labelled("an expression", operand >> *wrap(Form::binary, symbol(operators) > operand));
}

const auto parameters = tree(Form::parameters, enclosed("(", parameter, ")", "`,` or `)`"));
const auto attribute =
    tree(Form::rest, mark("..") >> -adjacent(name)) | tree(Form::attribute, any_name >> -(mark(":") > expression));
const auto attributes = tree(Form::attributes, enclosed("{", attribute, "}", "`,` or `}`"));
const auto callees = tree(
    Form::list, *(&(*(word >> '.') >> capital >> *word_character >> *x3::space >> '|') >> operator_name >> mark("|")) >>
                    dotted_name);
const auto call = tree(Form::call, callees >> adjacent(arguments) >> -attributes);
const auto native = tree(Form::native, mark("@") > any_name > arguments);
const auto graph = tree(Form::graph, keyword("graph") >> parameters > graph_block);
const auto loop = keyword("for") > target > keyword("in") > expression > -(keyword("if") > expression);
const auto list_item = labelled("an expression", term >> -wrap(Form::comprehension, loop));
const auto list = tree(Form::list, enclosed("[", list_item, "]", "`,` or `]`"));
const auto tuple = tree(Form::tuple, enclosed("(", term, ")", "`,` or `)`"));
const auto primary_def =
    real | integer | string | tree(Form::unknown, question) | list | tuple | native | graph | call | name;

const auto slice_end = mark(":") >> -tree(Form::to, expression);
const auto subscript =
    tree(Form::slice, slice_end) | (term >> -(&lit(':') >> wrap(Form::from, x3::eps) >> wrap(Form::slice, slice_end)));
const auto postfix = wrap(Form::index, adjacent(enclosed("[", subscript, "]", "`,` or `]`"))) |
                     wrap(Form::property, token(".", '.' >> &letter) > any_name);
const auto factor_def = (primary >> *postfix) | tree(Form::unary, symbol(minus) > nested(factor));

const auto product = infix(mark("*") | mark("//") | mark("/") | mark("%"), factor);
const auto sum_def = infix(mark("??"), infix(mark("+") | minus, product));
const auto relation = mark("==") | mark("!=") | mark("<=") | mark(">=") | mark("<") | mark(">") | keyword("in") |
                      (keyword("not") >> keyword("in"));
const auto negation_def = tree(Form::unary, symbol(keyword("not")) > nested(negation)) |
                          (sum >> -wrap(Form::comparison, +(symbol(relation) > sum)));
const auto conditional =
    tree(Form::conditional, keyword("if") > expression > keyword("then") > expression > keyword("else") > expression);
const auto expression_def = nested(conditional | infix(keyword("or"), infix(keyword("and"), negation)));

const auto target_def = nested((name >> -wrap(Form::spread, mark("..."))) |
                               tree(Form::tuple, mark("(") >> target % mark(",") >> mark(")")));
const auto term_def = tree(Form::each, keyword("each") > nested(term)) |
                      tree(Form::shared, keyword("shared") > nested(term)) |
                      tree(Form::constant, token("const", "const" >> !(word_character | '(')) > nested(term)) |
                      tree(Form::binding, target >> equals > nested(term)) |
                      (expression >> -(wrap(Form::spread, mark("...")) | wrap(Form::optional, question)));
const auto arguments_def = tree(Form::list, enclosed("(", term, ")", "`,` or `)`"));
const auto graph_block_def = tree(Form::block, mark("{") > term > *term > mark("}"));

const auto versions = -tree(Form::since, keyword("since") > integer) >> -tree(Form::until, keyword("until") > integer);
const auto parameter_def =
    tree(Form::parameter, any_name >> -(tree(Form::optional, question) | tree(Form::spread, mark("..."))) >>
                              -tree(Form::annotation, mark(":") > expression) >>
                              -tree(Form::fallback, equals > expression) >> versions);

// Definitions.

const x3::rule<class Arm> arm = "a pattern";
const x3::rule<class Lines> lines = "a line";
const x3::rule<class Definition> definition = "a definition";

const auto arm_def = tree(Form::arm, term >> -(keyword("where") > labelled("an expression", term % mark(","))));
const auto arms = tree(Form::list, labelled("a pattern", -mark("|") >> arm >> *(mark("|") > arm)));
const auto readers = tree(Form::readers, keyword("each") > keyword("reader") > keyword("of") > expression > mark(":") >
                                             arm > -(keyword("by") > expression));
const auto let = tree(Form::binding, keyword("let") > target > equals > expression);
// A condition that `then` follows begins the result of a `fn`.
const auto guard = tree(Form::guard, (keyword("if") > expression) >> !("then" >> !word_character));
const auto lines_def = tree(Form::block, *(let | guard | readers));

const auto function_body = (tree(Form::block, equals) > expression) | (mark("{") > lines > expression > mark("}"));
const auto function = tree(Form::function, keyword("fn") > name > parameters > labelled("`=` or `{`", function_body));
const auto close_arms = labelled("`|`, `let`, `if` or `}`", mark("}"));
const auto pattern =
    tree(Form::pattern, keyword("pattern") > name > parameters > mark("{") > arms > lines > close_arms);
const auto fact = tree(Form::fact, keyword("fact") > name > mark("{") > arms > lines > close_arms);
const auto replacement = tree(Form::value, mark("=>") > term);
const auto rule = tree(Form::rule, keyword("rule") > name > -tree(Form::priority, keyword("priority") > integer) >
                                       *symbol(keyword("rounds") | keyword("grows")) > mark("{") > arm > lines >
                                       labelled("`let`, `if` or `=>`", replacement) > mark("}"));
const auto op =
    tree(Form::op, keyword("op") > labelled("a name", tree(Form::list, dotted_name % mark("|"))) > parameters >
                       -tree(Form::attributes, enclosed("{", parameter, "}", "`,` or `}`")) > versions >
                       -tree(Form::traits, keyword("is") > labelled("a trait", name % mark(","))) > lines >
                       -tree(Form::type, mark("->") > expression) > *tree(Form::value, equals > expression));
const auto given = labelled("given", tree(Form::graph, keyword("given") > parameters > graph_block));
const auto test = tree(Form::test, keyword("test") > string >
                                       labelled("`fires` or `keeps`", symbol(keyword("fires") | keyword("keeps"))) >
                                       name > -tree(Form::opset, keyword("opset") > integer) > mark("{") > given >
                                       -(keyword("expect") > graph_block) > labelled("`expect` or `}`", mark("}")));
const auto param =
    tree(Form::param, keyword("param") > name > -tree(Form::annotation, mark(":") > expression) > equals > expression);
const auto forbid = tree(Form::forbid, keyword("forbid") > arm);
const auto upgrade = tree(Form::upgrade, keyword("upgrade") > integer > mark("{") > *(rule | forbid) >
                                             labelled("`rule`, `forbid` or `}`", mark("}")));
const auto definition_def = rule | op | function | pattern | fact | test | param | forbid | upgrade |
                            tree(Form::dialect, keyword("dialect") > name) |
                            tree(Form::import, keyword("import") > path) | tree(Form::phase, keyword("phase") > name) |
                            tree(Form::trait, keyword("trait") > name) |
                            tree(Form::newest_opset, keyword("newest") > keyword("opset") > integer);

BOOST_SPIRIT_DEFINE(expression, negation, sum, factor, primary, term, target, parameter, arguments, graph_block, arm,
                    lines, definition)

}  // namespace grammar
// NOLINTEND(readability-identifier-naming, bugprone-chained-comparison)

constexpr auto kDefinitionKeywords =
    std::to_array<std::string_view>({"rule", "test", "op", "fn", "pattern", "fact", "param", "forbid", "dialect",
                                     "import", "phase", "trait", "newest", "upgrade"});

/// A word, or else one character, which may take several bytes.
std::string_view token_at(Position first, Position last) {
  Position end = first;
  if (!x3::parse(end, last, +grammar::word_character) && end != last) {
    end = std::find_if(end + 1, last, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
  }
  return {first, end};
}

/// The next line after `first` that begins with a definition's keyword.
Position next_definition(Position first, Position last) {
  while ((first = std::find(first, last, '\n')) != last) {
    if (std::ranges::count(kDefinitionKeywords, token_at(++first, last)) > 0) break;
  }
  return first;
}

std::string complaint(std::string expected, std::string_view found) {
  if (expected.find(' ') == std::string::npos) expected = fmt::format("`{}`", expected);
  if (found.empty()) return fmt::format("expected {} before the end of the text", expected);
  if (found == "\n" || found == "\r") return fmt::format("expected {} before the end of the line", expected);
  if (static_cast<unsigned char>(found.front()) >= 0x80U) {
    return fmt::format("expected {}, not `{}`: outside comments and quotes, rules are plain ASCII", expected, found);
  }
  return fmt::format("expected {}, not `{}`", expected, found);
}

/// Runs `work`, which parses up to `last`, and reports its syntax error.
void reporting(const Source& source, Position last, Diagnostics& diagnostics, const auto& work) {
  try {
    work();
  } catch (const x3::expectation_failure<Position>& failure) {
    const std::string_view found = token_at(failure.where(), last);
    diagnostics.error(source, found, complaint(failure.which(), found));
  } catch (const TooDeep& failure) {
    diagnostics.error(source, token_at(failure.where, last),
                      fmt::format("this nests more than {} deep", kDeepestNesting));
  }
}

}  // namespace

Forest parse_part(const Source& source, Part part, Diagnostics& diagnostics) {
  Position first = source.text.data();
  const Position last = first + source.text.size();
  skip_blanks(first, last);
  Builder builder;
  const auto whole = [&](const auto& subject) {
    x3::parse(first, last, x3::with<Builder>(builder)[x3::eps > subject > labelled("nothing more", x3::eoi)]);
    builder.forest.trees = builder.forest.keep({&builder.stack.back(), 1});
  };
  reporting(source, last, diagnostics,
            [&] { part == Part::pattern ? whole(grammar::arm) : whole(grammar::expression); });
  return std::move(builder.forest);
}

Forest parse(const Source& source, Tests tests, Diagnostics& diagnostics) {
  Position first = source.text.data();
  const Position last = first + source.text.size();
  if (source.text.find('\0') != std::string::npos) {
    diagnostics.error(source, {first, 1}, "this is not UTF-8 text; if it is UTF-16, save it as UTF-8");
    return {};
  }
  x3::parse(first, last, x3::lit("\xEF\xBB\xBF"));

  std::vector<Tree> definitions;
  Builder builder;
  for (skip_blanks(first, last); first != last; skip_blanks(first, last)) {
    const Position begin = first;
    const std::string_view keyword = token_at(begin, last);
    builder.stack.clear();
    builder.depth = 0;
    bool is_parsed = false;
    reporting(source, last, diagnostics, [&] {
      // Passed over like a broken definition.
      if (tests == Tests::skip && keyword == "test") return;
      is_parsed = x3::parse(first, last, x3::with<Builder>(builder)[grammar::definition]);
      if (is_parsed) return;
      diagnostics.error(source, keyword,
                        complaint("a definition such as `rule`", keyword) + did_you_mean(keyword, kDefinitionKeywords));
    });
    if (is_parsed) {
      definitions.push_back(builder.stack.back());
      continue;
    }
    // Its name is kept, so that its uses are not reported as errors too.
    if (!builder.stack.empty()) {
      const Tree& head = builder.stack.front();
      definitions.push_back({.form = Form::broken,
                             .children = head.form == Form::list ? head.children : builder.forest.keep({&head, 1})});
    }
    first = next_definition(begin, last);
  }
  builder.forest.trees = builder.forest.keep(definitions);
  return std::move(builder.forest);
}

}  // namespace regraft::syntax
