#include "app/cli/options.h"

namespace capview::cli {

int report(const Arguments& arguments) {
    QCommandLineParser parser;
    parser.setApplicationDescription("Prints what a profile says. Several files, and all their sections, are merged.");
    parser.addPositionalArgument("FILE", "A profile, or - for standard input.", "FILE...");
    parser.addOption({"view", "functions (the default) or tree.", "VIEW"});
    addSliceOptions(parser);
    addRowOptions(parser);
    parse(parser, "report", arguments);
    const std::size_t view = choiceOf(parser, "view", {"functions", "tree"}).value_or(0);
    const SliceOptions slices(parser);
    const RowOptions rows(parser);

    const SharedSlice slice = slices.sliceOf(loadFiles(parser.positionalArguments()));
    rows.print(view == 0 ? functionsReport(*slice, rows.choice) : treeReport(*slice, rows.choice));
    return Done;
}

} // namespace capview::cli
