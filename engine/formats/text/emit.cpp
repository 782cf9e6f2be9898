#include <functional>
#include <ranges>
#include <span>

#include "engine/formats/document/spelling.hpp"
#include "engine/formats/text/syntax.hpp"

namespace regraft::engine::text {
namespace {

using document::is_identifier;
using document::Item;
using document::quote;
using Form = Item::Form;
using Keys = std::initializer_list<std::string_view>;

bool is_plain_name(std::string_view name) { return is_identifier(name) && std::ranges::count(kKeywords, name) == 0; }

bool is_dotted_name(std::string_view name) {
  const auto is_plain = [](const auto& part) { return is_plain_name({part.begin(), part.end()}); };
  return !name.empty() && std::ranges::all_of(std::views::split(name, '.'), is_plain);
}

class Emitter {
 public:
  std::string model(const Item& model) {
    out_ = "dialect ";
    name(*model.find("dialect"));
    notes(model, {"regraft", "data", "unedited", "model_extra"});
    out_ += "\n\n";
    region("graph", model);
    for (const Item& function : model.items_at("functions")) {
      out_ += "\n\n";
      region("function", function);
    }
    return std::move(out_) + '\n';
  }

 private:
  void new_line() { out_.append("\n").append(2 * depth_, ' '); }

  template <class Write>
  void enclosed(std::string_view brackets, std::span<const Item> items, const Write& write) {
    out_ += brackets.front();
    for (const Item& item : items) {
      if (&item != items.data()) out_ += ", ";
      std::invoke(write, this, item);
    }
    out_ += brackets.back();
  }

  /// A single item needs no parentheses.
  template <class Write>
  void tuple(std::span<const Item> items, const Write& write) {
    items.size() == 1 ? std::invoke(write, this, items.front()) : enclosed("()", items, write);
  }

  void notes(const Item& mapping, Keys keys) {
    std::vector<Item> present;
    for (const std::string_view key : keys) {
      if (const Item* note = mapping.find(key)) present.push_back(*note);
    }
    if (present.empty()) return;
    out_ += " @";
    enclosed("{}", present, &Emitter::attribute);
  }

  void name(const Item& item) {
    if (item.is(Form::null)) {
      out_ += "none";
    } else {
      out_ += is_plain_name(item.text) ? item.text : quote(item.text);
    }
  }

  void dotted_name(const Item& item) { out_ += is_dotted_name(item.text) ? item.text : quote(item.text); }

  void region(std::string_view keyword, const Item& region) {
    out_.append(keyword).append(" ");
    if (const Item* title = region.find("name")) name(*title);
    enclosed("()", region.items_at("inputs"), &Emitter::definition);
    for (const Item& each : region.items_at("opsets")) opset(each);
    notes(region, {"extra"});
    out_ += " {";
    ++depth_;
    for (const Item& each : region.items_at("constants")) constant(each);
    for (const Item& each : region.items_at("nodes")) node(each);
    new_line();
    tuple(region.items_at("outputs"), &Emitter::name);
    --depth_;
    new_line();
    out_ += '}';
  }

  void opset(const Item& opset) {
    out_ += " opset ";
    if (const Item* domain = opset.find("domain")) {
      dotted_name(*domain);
      out_ += ' ';
    }
    out_ += opset.is_scalar() ? opset.text : opset.find("version")->text;
  }

  void typed_name(const Item& mapping) {
    name(*mapping.find("id"));
    if (const Item* type = mapping.find("type")) out_.append(": ").append(type->text);
  }

  void definition(const Item& value) {
    if (value.is(Form::null)) {
      out_ += '_';
    } else if (value.is_scalar()) {
      name(value);
    } else if (const Item* stored = value.find("stored")) {
      out_ += "stored ";
      name(*stored);
    } else {
      typed_name(value);
      notes(value, {"name", "pinned", "extra"});
    }
  }

  void constant(const Item& constant) {
    new_line();
    out_ += constant.find("variable") != nullptr ? "var " : "const ";
    definition(constant);
    if (constant.find("tensor") == nullptr) return;
    out_ += " = ";
    tensor(constant);
  }

  void node(const Item& node) {
    new_line();
    node.find("id") != nullptr ? typed_name(node) : tuple(node.items_at("results"), &Emitter::definition);
    out_ += " = ";
    dotted_name(*node.find("op"));
    enclosed("()", node.items_at("inputs"), &Emitter::name);
    if (const Item* attributes = node.find("attributes")) {
      out_ += ' ';
      enclosed("{}", attributes->items, &Emitter::attribute);
    }
    notes(node, {"name", "domain", "version", "extra"});
  }

  void attribute(const Item& attribute) {
    out_.append(is_identifier(attribute.key) ? attribute.key : quote(attribute.key)).append(": ");
    const Item* wrapped = attribute.find("value");
    value(wrapped != nullptr ? *wrapped : attribute);
    if (wrapped != nullptr) notes(attribute, {"name", "extra"});
  }

  void value(const Item& item) {
    switch (item.form) {
      case Form::null: out_ += "none"; return;
      case Form::word: out_ += item.text; return;
      case Form::text: out_ += quote(item.text); return;
      case Form::list: enclosed("[]", item.items, &Emitter::value); return;
      case Form::map: break;
    }
    const Item& first = item.items.front();
    if (first.key == "tensor") {
      tensor(item);
    } else if (first.key == "graph") {
      region("graph", first);
    } else if (first.key == "empty") {
      out_ += "empty(" + quote(first.text) + ')';
    } else {
      out_ += first.key == "type" ? first.text : "?";
    }
  }

  /// The contents are the mapping's last key, unless they were left out.
  void tensor(const Item& mapping) {
    out_ += "tensor(" + mapping.find("tensor")->text + ", ";
    const Item& contents = mapping.items.back();
    if (contents.key == "tensor") {
      out_ += "...";
    } else {
      contents.key == "elements" ? value(contents) : attribute(contents);
    }
    out_ += ')';
  }

  std::string out_;
  size_t depth_ = 0;
};

}  // namespace

std::string emit(const Item& model) { return Emitter().model(model); }

}  // namespace regraft::engine::text
