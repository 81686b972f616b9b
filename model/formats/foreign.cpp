#include "model/formats/foreign.h"

#include "model/base/error.h"

#include <QDir>
#include <QRegularExpression>

namespace capview {
namespace {

struct Foreign {
    const char* name;
    const char* start;    ///< A pattern for its first bytes.
    const char* inFolder; ///< A file that marks it, if it may be a folder.
    const char* advice;
};

constexpr Foreign kForeign[] = {
    {"an Instruments trace", R"(\A(<\?xml[^>]*>\s*)?<trace-(query-result|toc)>)", "form.template",
     R"(Convert it with: xctrace export --input FILE.trace --xpath '/trace-toc/*/data/table[@schema="time-profile"]' | inferno-collapse-xctrace. )"
     "Give XML that is already exported to the second command"},
    {"a call tree copied from Instruments", R"(^(Weight|Running Time|Bytes Used)\t.*\tSymbol Name)", nullptr,
     "Export the trace itself with xctrace export, and convert that with inferno-collapse-xctrace"},
    {"a report of macOS spindump", R"(^Steps: +\d+ \(.* sampling interval\)|^Heaviest stack for the )", nullptr,
     "Record the program with: samply record --save-only PROGRAM"},
    {"a report of macOS sample", R"(^Analysis of sampling .* every |^Call graph:\s+\d+ Thread_)", nullptr,
     "Convert it with: inferno-collapse-sample FILE"},
    {"a VTune result",
     R"re(^(vtune|amplxe): |^"?Function( Stack)?"?([,;\t]| {2,})"?CPU Time(:|"?[,;\t ]+"?CPU Time:))re", "*.vtune",
     "Convert it with: vtune -R top-down -call-stack-mode all -column='CPU Time:Self,Module' -filter 'Function Stack' "
     "-format csv "
     "-csv-delimiter comma -r FOLDER | inferno-collapse-vtune. Give such a report to the second command"},
    // An ETL file has a buffer's header of 72 bytes, and then a system event.
    {"a Windows trace of xperf or WPR", R"(\ABeginHeader\s|(?s)\A.{72}\x02\x00[\x01\x02]\xc0.{2}\x00\x00)", nullptr,
     "Convert the .etl file, on Windows, with: samply import --save-only FILE.etl"},
    {"a profile of gperftools, or in pprof's legacy layout",
     R"(\A(\x00{8}\x03\x00{15}|\x00{4}\x03\x00{7}|heap profile: +\d+:|heap_v2/\d|--- (contention|mutex|heapz|threadz|symbol)|\w+ profile: total \d))",
     nullptr, "Convert it with: pprof -proto PROGRAM FILE"},
    {"a GHC profile", R"(\A\s*.* Time and Allocation Profiling Report)", nullptr,
     "Convert it with: inferno-collapse-ghcprof FILE"},
    {"a GHC profile in JSON, or of the heap", R"(\A(\s*\{\s*"program":.*\s*"arguments":|JOB ".*"\s+DATE "))", nullptr,
     "Run the program with +RTS -p, and convert that file with: inferno-collapse-ghcprof FILE"},
    {"a .NET trace", R"(\ANettrace)", nullptr, "Convert it with: dotnet-trace convert --format Speedscope FILE"},
    {"a log of V8's --prof", R"(\Av8-version,\d)", nullptr, "Record again with: node --cpu-prof PROGRAM.js"},
    {"bpftrace's JSON", R"re(\A\{"type": "(attached_probes|map)", )re", nullptr, "Run bpftrace without -f json"},
    {"a table that Python's pstats printed", R"(^ +ncalls +tottime +percall +cumtime )", nullptr,
     "Save the profile itself with: python -m cProfile -o FILE PROGRAM.py"},
    {"a V8 heap snapshot", R"(\A\s*\{\s*"snapshot"\s*:\s*\{\s*"meta")", nullptr,
     "It holds objects and no calls. Record who allocates with: node --heap-prof PROGRAM.js"},
    {"a report of ms_print", R"(^Massif arguments: )", nullptr, "Open the massif.out file itself"},
    // A packet, whose first field is one that Perfetto's writers put first, and which has bytes that no text does.
    {"a Perfetto trace in protobuf",
     R"((?s)\A\n[\x80-\xff]{0,3}[\x00-\x7f][\x0a\x12\x18\x32\x40\x50\x5a\x62\x68\x80-\xff].{0,30}[\x00-\x08])", nullptr,
     "Convert it with: traceconv json FILE OUT.json"},
};

[[noreturn]] void refuse(const Foreign& foreign) {
    throw Error(std::string("this is ") + foreign.name + ", which CapView does not read. " + foreign.advice);
}

} // namespace

void refuseForeignFile(std::string_view head) {
    const QString start = QString::fromLatin1(head.substr(0, 4096));
    for (const Foreign& foreign : kForeign)
        if (start.contains(QRegularExpression(foreign.start, QRegularExpression::MultilineOption)))
            refuse(foreign);
}

void refuseForeignFolder(const QString& path) {
    if (QFileInfo(path).isDir())
        for (const Foreign& foreign : kForeign)
            if (foreign.inFolder && !QDir(path).entryList({foreign.inFolder}).isEmpty())
                refuse(foreign);
}

} // namespace capview
