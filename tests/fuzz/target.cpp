#include "tests/fuzz/target.h"

#include "model/analysis/transforms.h"
#include "model/error.h"
#include "model/reports/reports.h"
#include "model/writers/writers.h"
#include "tests/support/profiles.h"
#ifdef CAPVIEW_RECORDER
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

void analyse(const SharedProfile& profile) {
    const SharedSlice slice = sliceOf(profile);
    RowChoice choice{.top = 8};
    for (const auto report : {functionsReport, modulesReport, treeReport, pathReport, findingsReport})
        allowingRefusal([&] { write(report(*slice, choice)); });
    for (const Writer* writer : writers())
        allowingRefusal([&] { textOf([&](Output& out) { writer->write(out, *slice); }); });

    const Slice opening(profile, openingScope(*profile), profile->metrics.size() - 1);
    allowingRefusal([&] { write(diffReport(opening, *slice, compare(opening, *slice), DiffView::Functions, choice)); });
    if (slice->functions().empty())
        return;
    choice.function = slice->functions().front().function;
    write(callersReport(*slice, choice));
    const std::array changes{Transform::collapseRecursion(), Transform::hideFunction(*slice, choice.function)};
    applied(slice, changes)->functions();
}

} // namespace

bool exercise(const QByteArray& bytes) {
    // With nothing on the search path, the readers find neither perf nor gprof.
    qputenv("PATH", "/dev/null");
#ifdef CAPVIEW_RECORDER
    recorder::matches(recorder::parseSettings(bytes.toStdString(), "CAP.INI").imports, "libz.so.1");
#endif
    SharedProfile profile;
    allowingRefusal([&] {
        profile = load(bytes);
        analyse(profile);
    });
    return profile != nullptr;
}

} // namespace capview::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    capview::test::exercise(QByteArray(reinterpret_cast<const char*>(bytes), static_cast<qsizetype>(size)));
    return 0;
}
