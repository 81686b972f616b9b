#include "tests/fuzz/target.h"

#include "model/base/error.h"
#include "model/code/disassembly.h"
#include "model/formats/jfr/jfr.h"
#include "model/formats/load.h"
#include "tests/fuzz/uses.h"
#include "tests/support/profiles.h"
#ifdef CAPVIEW_RECORDER
#include "app/recorder/plan/planner.h"
#include "app/recorder/shared/settings.h"
#endif

namespace capview::test {
namespace {

/// An `Error` is a proper answer to bad input. Any other exception is a fault, and passes through.
void allowingRefusal(const std::function<void()>& work) try { work(); } catch (const Error&) {
    return;
}

/// What `jfr print` gives as JSON, and then as text. Other bytes are a file.
SharedProfile profileOf(const QByteArray& bytes) {
    const qsizetype text = bytes.indexOf("\njdk.");
    if (!bytes.startsWith("{\"recording\"") || text < 0)
        return load(bytes);
    Progress progress;
    const auto printing = [&](const QString& path) {
        return [&, path](Notices& notices) { return Input(path, progress, notices); };
    };
    auto profile = std::make_shared<Profile>();
    jfr::readPrinted(printing(writeFile("json", bytes.left(text))), printing(writeFile("text", bytes.mid(text))),
                     *profile);
    complete(*profile, "sample");
    return profile;
}

#ifdef CAPVIEW_RECORDER
void plan(const recorder::ModuleCode& module) {
    if (!recorder::PlanView::of(recorder::makePlan(module)))
        throw std::logic_error("a plan cannot be read");
}

/// Plans the patches of an ELF file, or of bytes that start with a `nop`, as code that is also its own data.
void planPatches(const std::string& bytes) {
    using recorder::ModuleCode;
    if (auto file = code::ElfFile::fromBytes(bytes)) {
        const code::Binary binary(std::move(file));
        const ModuleCode module = recorder::readModuleCode(binary);
        plan(module);
        if (!module.routines.empty())
            code::disassemble(binary.file(), module.routines[0].address,
                              module.routines[0].address + module.routines[0].size);
    } else if (bytes.starts_with('\x90')) {
        const std::string_view start = std::string_view(bytes).substr(0, 512);
        ModuleCode module{.code = {{0, start}}, .data = {{start.size(), start}}};
        for (std::size_t at = 0, size = 1; at + size <= start.size(); at += size, size = 1 + (start[at - 1] & 31))
            module.routines.push_back({at, size, static_cast<ModuleCode::Routine::Kind>(start[at] & 1)});
        plan(module);
    }
}
#endif

} // namespace

bool exercise(const QByteArray& bytes, Uses wanted) {
    const std::span<const Use> uses = everyUse();
    // With nothing on the search path, the readers do not find gprof or jfr.
    qputenv("PATH", "/dev/null");
#ifdef CAPVIEW_RECORDER
    recorder::matches(recorder::parseSettings(bytes.toStdString(), "CAP.INI").imports, "libz.so.1");
    planPatches(bytes.toStdString());
#endif
    SharedProfile profile;
    allowingRefusal([&] {
        profile = profileOf(bytes);
        const std::size_t metric = (profile->defaultMetric + bytes.size() / uses.size()) % profile->metrics.size();
        const auto slice = std::make_shared<const Slice>(profile, wholeScope(*profile), metric);
        for (std::size_t index = 0; index < uses.size(); ++index)
            if (wanted == Uses::All || index == bytes.size() % uses.size())
                allowingRefusal([&] { uses[index](slice); });
    });
    return profile != nullptr;
}

} // namespace capview::test
