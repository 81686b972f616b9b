#include "app/cli/sampler.h"

#include "app/recorder/host/child.h"

#include <QFile>
#include <QProcess>
#include <QStandardPaths>

namespace capview::cli {
namespace {

QStringList recordOptions(bool seesKernel) {
    // Unwinding by DWARF works on stock programs, which have no frame pointers.
    QStringList options{"record", "--call-graph", "dwarf", "--freq", "499", "--no-buildid-cache", "--no-bpf-event"};
    // perf leaves out the kernel's samples by itself, but still asks for its call chains, which some kernels refuse.
    return seesKernel ? options : options << "--user-callchains";
}

/// What perf says against these options; nothing if it takes them. A trial tells that apart from the program's failure.
std::optional<QString> refusalOf(const QString& perf, QStringList options) {
    QProcess trial;
    trial.setStandardOutputFile(QProcess::nullDevice());
    trial.start(perf, options << "-o" << "-" << "--" << perf << "--version");
    if (trial.waitForFinished(-1) && trial.exitStatus() == QProcess::NormalExit && trial.exitCode() == 0)
        return std::nullopt;
    return QString::fromLocal8Bit(trial.readAllStandardError()).trimmed();
}

} // namespace

Sampler::Sampler() : perf_(QStandardPaths::findExecutable("perf")) {
    if (perf_.isEmpty())
        throw Error("--sample needs perf, which is not installed (Debian's package is linux-perf)");
    seesKernel_ = !refusalOf(perf_, recordOptions(true) << "--all-kernel");
    if (const auto refusal = seesKernel_ ? std::nullopt : refusalOf(perf_, recordOptions(false)))
        throw Error(
            "perf cannot sample here. It says:\n" + *refusal +
            "\n\nAn administrator can allow it with 'sysctl kernel.perf_event_paranoid=2'; a container must also "
            "permit perf_event_open. --imports, --callers and -finstrument-functions need no such right.");
}

int Sampler::run(const Arguments& command, const std::string& output) const {
    Arguments words;
    for (const QString& word : QStringList{perf_} + recordOptions(seesKernel_))
        words.push_back(QFile::encodeName(word).toStdString());
    words.insert(words.end(), {"--quiet", "-o", output, "--"});
    words.insert(words.end(), command.begin(), command.end());
    return recorder::Child(words, {}).wait();
}

} // namespace capview::cli
