#include "model/writers/writers.h"

#include "model/writers/stacks.h"

namespace capview {

extern const Writer kCapWriter, kFoldedWriter, kSpeedscopeWriter, kPprofWriter, kCallgrindWriter;

std::span<const Writer* const> writers() {
    static constexpr std::array kAll{&kCapWriter, &kFoldedWriter, &kSpeedscopeWriter, &kPprofWriter, &kCallgrindWriter};
    return kAll;
}

const Writer* writerFor(const QString& path) {
    for (const Writer* writer : writers())
        if (path.toLower().toStdString().ends_with(writer->extension))
            return writer;
    return nullptr;
}

std::vector<std::string> exportProfile(const Slice& slice, const Writer& writer, const QString& path,
                                       const QStringList& inputs) {
    writeWhole(path, inputs, [&](Output& out) { writer.write(out, slice); });
    std::vector<std::string> notes;
    if (writer.holdsGraphs ? slice.isListEstimated() : slice.isTreeEstimated())
        notes.emplace_back(kEstimateNote);
    if (!writer.holdsFractions && slice.metric().decimals > 0)
        notes.emplace_back("costs are rounded, because the format holds only whole numbers");
    if (const char* note = writer.noteOn ? writer.noteOn(slice) : nullptr)
        notes.emplace_back(note);
    return notes;
}

} // namespace capview
