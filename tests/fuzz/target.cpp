#include "tests/fuzz/target.h"

#include "model/base/error.h"
#include "model/query/transforms.h"
#include "model/tables/reports/reports.h"
#include "model/writers/writers.h"
#include "tests/support/profiles.h"
#ifdef CAPVIEW_RECORDER
#include "app/recorder/plan/planner.h"
#include "app/recorder/shared/settings.h"
#endif

#include <nlohmann/json.hpp>

namespace capview::test {
namespace {

/// An `Error` is a proper answer to bad input. Any other exception is a fault, and passes through.
void allowingRefusal(const std::function<void()>& work) try { work(); } catch (const Error&) {
    return;
}

void write(const Report& report) {
    const auto textIn = [&](ReportFormat format) {
        return textOf([&](Output& out) { writeReport(out, report, format, 80); });
    };
    if (!nlohmann::json::accept(textIn(ReportFormat::Json)))
        throw std::logic_error("a report is not JSON");
    if (textIn(ReportFormat::Text).find('\x1b') != std::string::npos)
        throw std::logic_error("a report could steer the terminal");
    textIn(ReportFormat::Csv);
}

const RowChoice kFewRows{.top = 8};

using Use = std::function<void(const SharedProfile&, const SharedSlice&)>;

void compareWithOpening(const SharedProfile& profile, const SharedSlice& slice) {
    const Slice opening(profile, openingScope(*profile), profile->metrics.size() - 1);
    write(diffReport(opening, *slice, compare(opening, *slice), DiffView::Functions, kFewRows));
}

void followAFunction(const SharedProfile&, const SharedSlice& slice) {
    if (slice->functions().empty())
        return;
    RowChoice choice = kFewRows;
    choice.function = slice->functions().front().function;
    write(callersReport(*slice, choice));
    const std::array changes{Transform::collapseRecursion(), Transform::hideFunction(*slice, choice.function)};
    applied(slice, changes)->functions();
}

std::vector<Use> everyUse() {
    std::vector<Use> uses{compareWithOpening, followAFunction};
    for (const auto report : {functionsReport, modulesReport, treeReport, pathReport, findingsReport})
        uses.emplace_back(
            [report](const SharedProfile&, const SharedSlice& slice) { write(report(*slice, kFewRows)); });
    for (const Writer* writer : writers())
        uses.emplace_back([writer](const SharedProfile&, const SharedSlice& slice) {
            textOf([&](Output& out) { writer->write(out, *slice); });
        });
    return uses;
}

#ifdef CAPVIEW_RECORDER
/// Plans the patches of the bytes as an ELF file, or else of their start as code that is also its own data.
void planPatches(const std::string& bytes) {
    using recorder::ModuleCode;
    if (auto file = code::ElfFile::fromBytes(bytes)) {
        recorder::makePlan(recorder::readModuleCode(code::Binary(std::move(file))));
        return;
    }
    const std::string_view start = std::string_view(bytes).substr(0, 512);
    ModuleCode module{.code = {{0, start}}, .data = {{start.size(), start}}};
    for (std::size_t at = 0, size = 1; at + size <= start.size(); at += size, size = 1 + (start[at - 1] & 31))
        module.routines.push_back({at, size, static_cast<ModuleCode::Routine::Kind>(start[at] & 1)});
    if (!recorder::PlanView::of(recorder::makePlan(module)))
        throw std::logic_error("a plan cannot be read");
}
#endif

} // namespace

bool exercise(const QByteArray& bytes, Uses wanted) {
    static const std::vector<Use> uses = everyUse();
    // With nothing on the search path, the readers do not find gprof.
    qputenv("PATH", "/dev/null");
#ifdef CAPVIEW_RECORDER
    recorder::matches(recorder::parseSettings(bytes.toStdString(), "CAP.INI").imports, "libz.so.1");
    planPatches(bytes.toStdString());
#endif
    SharedProfile profile;
    allowingRefusal([&] {
        profile = load(bytes);
        const SharedSlice slice = sliceOf(profile);
        for (std::size_t index = 0; index < uses.size(); ++index)
            if (wanted == Uses::All || index == bytes.size() % uses.size())
                allowingRefusal([&] { uses[index](profile, slice); });
    });
    return profile != nullptr;
}

} // namespace capview::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    using namespace capview::test;
    exercise(QByteArray(reinterpret_cast<const char*>(bytes), static_cast<qsizetype>(size)), Uses::One);
    return 0;
}
