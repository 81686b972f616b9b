#include "model/io/json_reader.h"

#include "model/base/counts.h"
#include "model/base/limits.h"
#include "model/base/work_queue.h"
#include "model/io/json_run.h"
#include "model/io/json_search.h"

#include <deque>
#include <utility>

namespace capview {
namespace {

using json::Flaw;
using json::Position;
using json::Run;

/// Cuts a document into runs. Within a long array it cuts where an item seems to start, and another core parses on
/// from there. That guess is checked when the run before it is done, and a run that started wrongly is parsed again.
class DocumentReader {
public:
    DocumentReader(Input& input, const JsonPlace& root, bool isLines, Notices& notices)
        : input_(input), root_(root), isLines_(isLines), notices_(notices) {
        if (isLines)
            position_.open = {{&root, root.find(kItems), true}};
    }

    void read() {
        for (bool goesOn = true; goesOn; goesOn = finishOldest())
            while (!hasEnded_ && (jobs_.empty() || (nextGuess_ && !parsing_.isFull())))
                startNext();
        for (const auto& [slip, what] : {std::pair{commas_, "commas that are stray or missing are passed over"},
                                         {strings_, "strings with a flaw are read as they stand"}})
            if (slip.count > 0)
                notices_.add("from line " + std::to_string(slip.firstLine) + ": " + what + " (" +
                             formatCount(slip.count) + ")");
    }

private:
    struct Job {
        std::unique_ptr<Run> run;
        std::optional<Position> guess;
    };
    struct Slip {
        Count count = 0;
        std::uint64_t firstLine = 0;
    };

    void startNext() {
        jobs_.push_back({spare_ ? std::move(spare_) : std::make_unique<Run>(), std::exchange(nextGuess_, {})});
        const Job& job = jobs_.back();
        Run& run = *job.run;
        fill(run.text);
        run.root = &root_;
        run.isLines = isLines_;
        run.isLast = hasEnded_;
        if (!hasEnded_)
            cutBeforeLastItem(run.text);
        if (job.guess) {
            run.position = *job.guess;
            parsing_.add([&run] { run.parse(); });
        }
    }

    void fill(std::string& text) {
        constexpr std::size_t kRunBytes = 200 << 10;
        text = ahead_;
        ahead_.clear();
        // A long value is parsed again with each run that adds to it, so the runs grow with it.
        const std::size_t room = limits::kJsonValueBytes - std::min(unparsed_.size(), limits::kJsonValueBytes);
        const std::size_t enough = std::min(std::max(kRunBytes, unparsed_.size()), room / 2 + 1);
        for (bool mayEndValue = false; !hasEnded_ && (text.size() < enough || !mayEndValue);) {
            const std::string_view block = input_.read();
            if (text.size() + block.size() > room)
                limits::refuse(limits::kJsonValueBytes >> 20, "MiB in one JSON value");
            text += block;
            hasEnded_ = block.empty();
            mayEndValue = mayEndValue || contains(block, "\"") || contains(block, ",") || contains(block, "[");
        }
    }

    /// Cuts the outermost array whose items can be found without parsing: entries, numbers, or arrays of numbers.
    void cutBeforeLastItem(std::string& text) {
        const auto array = std::ranges::find_if(position_.open, [](const json::Open& open) {
            return open.hasEntries() || (open.items && (open.items->onValue || open.items->find(kItems)));
        });
        if (array == position_.open.end())
            return;
        const std::size_t cut = array->hasEntries()     ? json::lastEntry(text, array->place->entryKey())
                                : array->items->onValue ? text.rfind(',') + 1
                                                        : text.rfind('[');
        if (cut == json::npos || cut == 0)
            return;
        ahead_.assign(text, cut);
        text.resize(cut);
        nextGuess_ = Position{{position_.open.begin(), array + 1}};
    }

    /// False at the end.
    bool finishOldest() {
        std::future<void> parsed = jobs_.front().guess ? parsing_.finishOldest() : std::future<void>();
        Job job = std::move(jobs_.front());
        jobs_.pop_front();
        Run& run = *job.run;
        if (unparsed_.empty() && job.guess == position_) {
            parsed.get();
        } else {
            run.text.insert(0, unparsed_);
            run.position = position_;
            run.parse();
        }
        run.deliver();
        for (const Flaw& flaw : run.flaws) {
            if (flaw.kind == Flaw::Damage)
                notices_.addDamage(line_ + flaw.line, flaw.damage);
            else if (Slip& slip = flaw.kind == Flaw::Comma ? commas_ : strings_; slip.count++ == 0)
                slip.firstLine = line_ + flaw.line;
        }
        line_ += run.lines;
        position_ = run.position;
        unparsed_.assign(run.text, run.used);
        spare_ = std::move(job.run);
        return !run.isLast && !run.isStopped;
    }

    Input& input_;
    const JsonPlace& root_;
    bool isLines_, hasEnded_ = false;
    Notices& notices_;

    std::string ahead_; ///< Read, and in no run yet.
    std::optional<Position> nextGuess_;
    std::deque<Job> jobs_;
    std::unique_ptr<Run> spare_;
    WorkQueue parsing_;

    Position position_;    ///< After all that was delivered.
    std::string unparsed_; ///< From there to the oldest job.
    std::uint64_t line_ = 1;
    Slip commas_, strings_;
};

} // namespace

void readJson(Input& input, const JsonPlace& root, Notices& notices) {
    DocumentReader(input, root, false, notices).read();
}

void readJsonLines(Input& input, const JsonPlace& array, Notices& notices) {
    DocumentReader(input, array, true, notices).read();
}

bool hasJsonPath(std::string_view head, std::initializer_list<std::string_view> paths) {
    bool found = false;
    JsonPlace root;
    for (std::string_view path : paths) {
        JsonPlace* place = &root;
        for (std::size_t slash = 0; slash != json::npos; path.remove_prefix(slash + 1)) {
            const std::string_view key = path.substr(0, slash = path.find('/')), rest = path.substr(slash + 1);
            // So that a damaged entry does not hide those after it.
            const bool leadsToKey = key == kItems && rest != kItems && !contains(rest, "/");
            place = leadsToKey ? &place->entries(rest) : &(*place)[key];
        }
        place->onBegin = [&] { found = true; };
        place->onValue = [&](const JsonValue&) { found = true; };
    }
    json::Run run{.root = &root, .text = std::string(head), .isLast = true};
    run.parse();
    run.deliver();
    return found;
}

} // namespace capview
