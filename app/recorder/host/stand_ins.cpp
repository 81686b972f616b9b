#include "app/recorder/host/stand_ins.h"

#include "app/recorder/shared/dump.h"

#include <fcntl.h>

#include <map>

namespace capview::recorder {
namespace {

void addThread(const Segment& segment, int id) {
    const std::uint64_t place = segment->nodeCount.fetch_add(2);
    Node* nodes = place + 2 <= segment->nodeCapacity ? segment.nodes(place + 2) : nullptr;
    if (!nodes)
        return;
    ThreadRecord& record = ThreadRecord::in(nodes[place]);
    record.id = id;
    record.root = place + 1;
    record.current = place + 1;
    segment->addThread(place, record);
}

} // namespace

void StandIns::look(const Segment& segment) {
    const std::vector<ThreadRecord*> records = segment.threads();
    // In a namespace of its own a process knows its threads by other ids.
    if (!segment->program.showsAllTime || records.empty() || records.front()->id != segment->process)
        return;
    std::map<int, ThreadRecord*> known;
    for (ThreadRecord* record : records) {
        // The thread has made a call after all, or has gone and left its id to another.
        if (ThreadRecord* earlier = std::exchange(known[record->id], record))
            earlier->ended = true;
    }
    for (const std::string& name : namesIn("/proc/" + std::to_string(segment->process) + "/task")) {
        const int id = std::stoi(name);
        if (known.contains(id))
            continue;
        if (silent_.contains(id))
            addThread(segment, id);
        else
            stillSilent_.insert(id);
    }
}

void StandIns::describe(const Segment& segment, const std::string& program, int process, const Contact& collector) {
    const TextOffset name = segment.addText(program);
    segment->program = {
        .run = collector.run, .clock = Clock::Monotonic, .collector = collector, .showsAllTime = true, .name = name};
    segment->modules[0].name = segment->modules[0].openedPath = name;
    segment->moduleCount = 1;
    segment->restartedAt = readClock(Clock::Monotonic);
    segment->stateWord = State::of(0, true).word;
    addThread(segment, process);
}

void dumpWholeRun(const std::string& path, const std::string& program, std::chrono::nanoseconds elapsed,
                  std::chrono::nanoseconds computing, const std::string& notice) {
    const auto segment = Segment::createUnnamed(16);
    const Descriptor file(segment ? open(path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC) : -1);
    if (!file)
        return;
    StandIns::describe(*segment, program, 0, {.run = randomNumber()});
    (*segment)->stop();
    (*segment)->restartedAt = (*segment)->stoppedAt - elapsed.count();
    Observation observation{.span = elapsed.count(), .mostPaths = 16};
    const Ticks running = std::min(computing, elapsed).count();
    observation.byNode[segment->threads().front()->root] = {.running = running, .asleep = elapsed.count() - running};
    SymbolCache symbols;
    appendDump(*segment, file.get(), symbols, {notice}, observation);
}

} // namespace capview::recorder
