#include "tests/support/timed_profiles.h"

#include "model/profile/span_builder.h"

#include <QString>
#include <QStringList>

#include <random>

namespace capview::test {
namespace {

constexpr std::size_t kThreads = 3;
constexpr Time kStart = 1'700'000'000'000'000'000;

class RunMaker {
public:
    RunMaker(unsigned seed, bool keepsEvents) : random_(seed), keepsEvents_(keepsEvents) {
        profile_.addMetric({"time", "ns"});
    }

    KnownRun sampled(std::size_t samples) {
        for (std::size_t thread = 0; thread < kThreads; ++thread) {
            SectionBuilder section;
            Time now = kStart + below(20);
            for (std::size_t count = 0; count < samples / kThreads; ++count, now += below(8)) {
                KnownEvent sample{thread, now, now, {}, 1 + below(9)};
                SectionBuilder::Call call;
                for (Time depth = below(4); depth >= 0; --depth)
                    call = section.child(call, enter(sample.path));
                if (below(4) > 0)
                    sample.labels = {{"cpu", std::to_string(below(3))}, {"user", below(2) ? "ann" : "bob"}};
                section.addSample(call, {now, profile_.labels.intern(sample.labels)});
                section.addCost(0, sample.weight);
                note(std::move(sample));
            }
            finish(section);
        }
        return done();
    }

    KnownRun traced(std::size_t calls) {
        for (std::size_t thread = 0; thread < kThreads; ++thread) {
            SectionBuilder section({1, true, true});
            EventBuilder events(section, 0);
            std::vector<std::string> path;
            std::vector<Time> starts;
            Time now = kStart + below(20);
            for (std::size_t left = calls / kThreads; left > 0 || !path.empty(); now += below(4)) {
                if (left > 0 && below(5) >= std::ssize(path)) {
                    events.enter(enter(path), starts.emplace_back(now));
                    --left;
                } else {
                    events.leave(now, false);
                    note({thread, starts.back(), now, path});
                    path.pop_back();
                    starts.pop_back();
                }
            }
            finish(section);
        }
        return done();
    }

private:
    Time below(Time limit) { return static_cast<Time>(random_() % limit); }

    FunctionId enter(std::vector<std::string>& path) {
        return profile_.functions.intern({}, path.emplace_back(1, static_cast<char>('a' + below(4))));
    }

    void note(KnownEvent event) {
        first_ = std::min(first_, event.start);
        last_ = std::max(last_, event.end);
        if (keepsEvents_)
            events_.push_back(std::move(event));
    }

    void finish(SectionBuilder& section) {
        const std::string name = "thread " + std::to_string(profile_.sections.size());
        section.finish(profile_.addSection(name, name));
    }

    KnownRun done() {
        settle(profile_);
        return {std::make_shared<Profile>(std::move(profile_)), std::move(events_), first_, last_ - first_};
    }

    std::mt19937 random_;
    bool keepsEvents_;
    Profile profile_;
    std::vector<KnownEvent> events_;
    Time first_ = 2 * kStart, last_ = 0;
};

} // namespace

KnownRun sampledRun(unsigned seed, std::size_t samples, bool keepsEvents) {
    return RunMaker(seed, keepsEvents).sampled(samples);
}

KnownRun tracedRun(unsigned seed, std::size_t calls, bool keepsEvents) {
    return RunMaker(seed, keepsEvents).traced(calls);
}

QByteArray poolTrace() {
    QStringList events;
    const auto call = [&](int thread, const char* name, int from, int to) {
        events += QString(R"({"ph":"X","pid":10,"tid":%1,"name":"%2","ts":%3,"dur":%4})")
                      .arg(10 + thread)
                      .arg(name)
                      .arg(5000 + from * 1000)
                      .arg((to - from) * 1000);
    };
    for (int thread = 0; thread <= 4; ++thread) {
        events += QString(R"({"ph":"M","pid":10,"tid":%1,"name":"thread_name","args":{"name":"%2"}})")
                      .arg(10 + thread)
                      .arg(thread == 0 ? "main" : QString("worker-%1").arg(thread));
        if (thread == 0)
            continue;
        for (const int start : {0, 10, 20, 30, 70, 80, 90})
            call(thread, "serve", start, start + 10);
        call(thread, "serve", 40, 70);
        call(thread, thread == 2 ? "rebuild" : "pthread_mutex_lock", 40, 70);
    }
    call(0, "nanosleep", 0, 100);
    return "[" + events.join(",\n").toUtf8() + "]";
}

} // namespace capview::test
