// One page, with no scripts and nothing to fetch. Nodes are rows in running order, and the tensors
// between them run down lanes at the left, so that a graph of any depth reads like a list.

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "cli/report.h"

namespace nnferry::cli {
namespace {

constexpr int kRowHeight = 24;
constexpr int kLaneWidth = 14;
constexpr size_t kColours = 6;

constexpr std::string_view kStyle = R"(
body { font: 14px/1.45 system-ui, sans-serif; color: #1c2330; background: #fff; margin: 24px }
h1 { font-size: 22px; margin: 0 } h2 { font-size: 16px; margin: 24px 0 6px }
table { border-collapse: collapse } th { text-align: left; color: #566; font-weight: 600 }
th, td { padding: 0 16px 0 0; vertical-align: top }
.number { text-align: right; font-variant-numeric: tabular-nums } .faint { color: #667085 }
.chip { background: var(--colour); color: #fff; border-radius: 4px; padding: 1px 7px; white-space: nowrap }
.bar { display: inline-block; height: 11px; background: var(--colour) }
.graph { display: flex; align-items: flex-start } .graph svg { flex: none }
.graph path { fill: none; stroke: var(--colour); stroke-width: 1.5; opacity: .7 }
.graph circle { fill: var(--colour) }
.graph th, .graph td { height: 24px; line-height: 24px; white-space: nowrap }
.graph td div { max-width: 19em; height: 24px; overflow: hidden; text-overflow: ellipsis }
.graph tr:hover td { background: #eef2f7 } .graph .cut td { box-shadow: inset 0 1px #98a2b3 }
.reasons td { padding-bottom: 8px; max-width: 44em }
.input { --colour: #667085 } .c0 { --colour: #2563b0 } .c1 { --colour: #c2500a }
.c2 { --colour: #0b7d5b } .c3 { --colour: #8a42b8 } .c4 { --colour: #b42362 } .c5 { --colour: #7a6400 }
)";

// Safe as text and inside a quoted attribute.
std::string Escape(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const bool is_markup = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    escaped += is_markup ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return escaped;
}

// Cut short if it is long, and whole under the pointer.
std::string Clipped(std::string_view text) {
  return fmt::format("<div title=\"{0}\">{0}</div>", Escape(text));
}

// One of the model's inputs, or a node.
struct Row {
  std::string colour;
  std::vector<size_t> sources;
  const NodePlacement* node = nullptr;
  double seconds = 0;
  std::string kernel;
  size_t lane = 0;
};

// A row holds its lane until its last reader, which is free to take it over. Gives their number.
size_t AssignLanes(std::vector<Row>& rows) {
  std::vector<size_t> last_readers(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    for (const size_t source : rows[i].sources) last_readers[source] = i;
  }
  std::vector<size_t> held_until;
  for (size_t i = 0; i < rows.size(); ++i) {
    auto lane = std::ranges::find_if(held_until, [i](size_t row) { return row <= i; });
    if (lane == held_until.end()) lane = held_until.emplace(lane);
    *lane = last_readers[i];
    rows[i].lane = lane - held_until.begin();
  }
  return held_until.size();
}

class Page {
 public:
  explicit Page(const InspectReport& report)
      : report_(report), rows_(report.inputs.size(), {"input"}) {
    for (const DeviceShare& share : report.shares) ColourOf(share.device.name);
    std::map<std::pair<std::string, std::string>, size_t> places;
    for (const NodePlacement& node : report.nodes) {
      places.try_emplace({node.node, node.device.name}, rows_.size());
      Row& row = rows_.emplace_back(Row{ColourOf(node.device.name), node.model_inputs, &node});
      for (const size_t source : node.sources) row.sources.push_back(report.inputs.size() + source);
    }
    for (const LayerTime& layer : report.layers) {
      total_seconds_ += layer.seconds;
      device_seconds_[layer.device] += layer.seconds;
      const auto place = places.find({layer.node, layer.device});
      if (place == places.end()) continue;
      Row& row = rows_[place->second];
      row.seconds += layer.seconds;
      row.kernel += (row.kernel.empty() ? "" : " + ") + layer.kernel;
      longest_seconds_ = std::max(longest_seconds_, row.seconds);
    }
    lanes_ = AssignLanes(rows_);
  }

  std::string Render() && {
    const std::string title = Escape(report_.model);
    Add("<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" "
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        "<title>{0}</title><style>{1}</style>\n<h1>{0}</h1>\n",
        title, kStyle);
    if (report_.run_error) Add("<p>It did not run: {}</p>\n", Escape(*report_.run_error));
    AddDevices();
    AddTensors();
    AddRefusals();
    Add("<h2>Graph</h2>\n<p class=faint>In running order. A rule begins each partition. A node "
        "without a time is timed with another, or takes none.</p>\n<div class=graph>");
    AddLanes();
    AddRows();
    Add("</div>\n</html>\n");
    return std::move(html_);
  }

 private:
  template <typename... Args>
  void Add(fmt::format_string<Args...> format, Args&&... args) {
    html_ += fmt::format(format, std::forward<Args>(args)...);
  }

  std::string ColourOf(const std::string& device) {
    return fmt::format("c{}",
                       colours_.try_emplace(device, colours_.size()).first->second % kColours);
  }

  std::string Chip(const std::string& device) {
    return fmt::format("<span class=\"chip {}\">{}</span>", ColourOf(device), Escape(device));
  }

  void AddDevices() {
    Add("<h2>Devices</h2>\n<table><tr><th>Device<th class=number>Nodes<th class=number>Partitions"
        "<th class=number>Time, ms<th>\n");
    for (const auto& [device, nodes, partitions] : report_.shares) {
      Add("<tr><td>{}<td class=number>{}<td class=number>{}<td class=number>{:.3f}"
          "<td class=faint>{}\n",
          Chip(device.name), nodes, partitions, 1e3 * device_seconds_[device.name],
          Escape(device.description));
    }
    Add("</table>\n");
  }

  void AddTensors() {
    Add("<h2>Inputs and outputs</h2>\n<table>\n");
    for (const auto& [role, tensors] :
         {std::pair("input", &report_.inputs), std::pair("output", &report_.outputs)}) {
      for (size_t i = 0; const TensorDescription& tensor : *tensors) {
        Add("<tr><td class=faint>{} {}<td>{}<td>{}\n", role, i++, Escape(tensor.name),
            TypeAndShape(tensor));
      }
    }
    Add("</table>\n");
  }

  void AddRefusals() {
    const std::vector<RefusalGroup> groups = GroupRefusals(report_.nodes);
    if (groups.empty()) return;
    Add("<h2>Refusals</h2>\n<table class=reasons><tr><th>Not on<th>Reason<th>Nodes\n");
    for (const auto& [refusal, nodes] : groups) {
      const std::string names = Escape(fmt::to_string(fmt::join(nodes, ", ")));
      Add("<tr><td>{}<td>{}<td>{}\n", Chip(refusal.device), Escape(refusal.reason),
          nodes.size() <= 3 ? names
                            : fmt::format("<details><summary>{} and {} more</summary>{}</details>",
                                          Escape(nodes.front()), nodes.size() - 1, names));
    }
    Add("</table>\n");
  }

  void AddLanes() {
    // The table's heading takes the first row.
    const auto x = [&](size_t row) { return (rows_[row].lane + 1) * kLaneWidth - kLaneWidth / 2; };
    const auto y = [](size_t row) { return (row + 2) * kRowHeight - kRowHeight / 2; };
    Add("<svg width={} height={}>\n", (lanes_ + 1) * kLaneWidth, (rows_.size() + 1) * kRowHeight);
    for (size_t to = 0; to < rows_.size(); ++to) {
      for (const size_t from : rows_[to].sources) {
        Add("<path class={0} d=\"M{1} {2}V{3}C{1} {4} {5} {4} {5} {6}\"/>\n", rows_[from].colour,
            x(from), y(from), y(to) - kRowHeight, y(to) - kRowHeight / 2, x(to), y(to));
      }
    }
    for (size_t row = 0; row < rows_.size(); ++row) {
      Add("<circle class={} cx={} cy={} r=\"4.5\"/>\n", rows_[row].colour, x(row), y(row));
    }
    Add("</svg>\n");
  }

  void AddRows() {
    constexpr double kLongestBar = 120;
    Add("<table><tr><th>Node<th>Device<th>Result<th class=number>µs<th class=number>Share<th>"
        "<th>Kernel<th>Tensor\n");
    for (size_t i = 0; i < report_.inputs.size(); ++i) {
      Add("<tr><td>input {}<td><td>{}<td><td><td><td><td class=faint>{}\n", i,
          TypeAndShape(report_.inputs[i]), Clipped(report_.inputs[i].name));
    }
    for (size_t i = report_.inputs.size(); i < rows_.size(); ++i) {
      const Row& row = rows_[i];
      const NodePlacement& node = *row.node;
      const bool is_cut =
          i == report_.inputs.size() || rows_[i - 1].node->partition != node.partition;
      Add("<tr class=\"{}{}\"><td>{}<td>{}<td>{}", row.colour, is_cut ? " cut" : "",
          Clipped(node.node), Chip(node.device.name), TypeAndShape(node.result));
      for (const size_t output : node.model_outputs) Add(" <b>output {}</b>", output);
      if (row.seconds > 0) {
        Add("<td class=number>{:.1f}<td class=number>{:.1f}%"
            "<td><span class=bar style=\"width:{:.0f}px\"></span>",
            1e6 * row.seconds, 100 * row.seconds / total_seconds_,
            1 + kLongestBar * row.seconds / longest_seconds_);
      } else {
        Add("<td><td><td>");
      }
      Add("<td class=faint>{}<td class=faint>{}\n", Clipped(row.kernel), Clipped(node.result.name));
    }
    Add("</table>\n");
  }

  const InspectReport& report_;
  std::vector<Row> rows_;
  size_t lanes_ = 0;
  std::map<std::string, size_t> colours_ = {{"cpu", 0}};
  std::map<std::string, double> device_seconds_;
  double total_seconds_ = 0;
  double longest_seconds_ = 0;
  std::string html_;
};

}  // namespace

std::string ToHtml(const InspectReport& report) { return Page(report).Render(); }

}  // namespace nnferry::cli
