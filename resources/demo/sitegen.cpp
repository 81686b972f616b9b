// The program behind the demo profile: it builds a made-up web site, in memory, from pages that it invents.
//
// It has faults worth finding. Links are resolved by comparing each with every page, the first code block waits for
// the keyword table, and the indexer waits for a lock that the thumbnail thread holds while it stores a picture.
// With --fixed, links are looked up in a hash table. record.sh records both.

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <thread>
#include <unordered_map>
#include <vector>

// Types of our own keep the names in the profile short.
struct Text : std::string {
    using std::string::string;
    Text(std::string text) : std::string(std::move(text)) {}
};

struct View : std::string_view {
    using std::string_view::string_view;
    View(std::string_view view) : std::string_view(view) {}
    View(const std::string& text) : std::string_view(text) {}
};

constexpr int kPages = 800;
constexpr int kPictures = 12;

enum class Kind { Heading, Paragraph, List, Table, Code };

struct Span {
    Text text;
    bool isLink = false;
    int target = -1;
};

struct Block {
    Kind kind;
    std::vector<Span> spans;
};

struct Page {
    Text title;
    Text source;
    std::vector<Block> blocks;
    Text html;
};

struct Site : std::vector<Page> {};

namespace text {

std::vector<View> split(View whole, char separator) {
    std::vector<View> parts;
    while (!whole.empty()) {
        parts.push_back(whole.substr(0, whole.find(separator)));
        whole.remove_prefix(std::min(whole.size(), parts.back().size() + 1));
    }
    return parts;
}

View trim(View part) {
    part.remove_prefix(std::min(part.size(), part.find_first_not_of(" #-|`")));
    return part.substr(0, part.find_last_not_of(' ') + 1);
}

Text slug(View title) {
    Text result(title);
    for (char& letter : result)
        letter = letter == ' ' ? '-' : static_cast<char>(letter | 0x20);
    return result;
}

std::uint32_t checksum(View bytes) {
    std::uint32_t sum = ~0U;
    for (const unsigned char byte : bytes) {
        sum ^= byte;
        for (int bit = 0; bit < 8; ++bit)
            sum = sum >> 1 ^ (sum & 1 ? 0xedb88320 : 0);
    }
    return ~sum;
}

} // namespace text

namespace content {

unsigned pick(unsigned count) {
    static std::uint32_t state = 1993;
    state = state * 1664525 + 1013904223;
    return (state >> 8) % count;
}

Text title(unsigned page) {
    return "Notes From The Garden Week " + std::to_string(1000 + page);
}

Text sentence(int words) {
    static const View kWords[] = {"sowing", "beans", "under", "glass", "keeps", "frost", "and", "slugs", "away"};
    Text result;
    for (int word = 0; word < words; ++word)
        result.append(kWords[pick(std::size(kWords))]) += ' ';
    return result;
}

Page loadPage(unsigned number) {
    Text source = "# " + title(number) + '\n';
    for (int paragraph = 0; paragraph < 14; ++paragraph)
        source += sentence(20) + '@' + title(pick(kPages)) + '@' + sentence(5) + '\n';
    source += "- " + sentence(8) + "\n| " + sentence(3) + "| " + sentence(3) + '\n';
    if (number % 4 == 0)
        source += "`for bed in garden do water bed done\n";
    return {title(number), source, {}, {}};
}

Site loadSite() {
    Site site;
    for (unsigned number = 0; number < kPages; ++number)
        site.push_back(loadPage(number));
    return site;
}

} // namespace content

namespace markdown {

Span parseText(View part) {
    return {Text(text::trim(part))};
}

Span parseLink(View part) {
    return {Text(text::trim(part)), true};
}

void parseSpans(View line, Block& block) {
    bool isLink = true;
    for (const View part : text::split(line, '@'))
        block.spans.push_back((isLink = !isLink) ? parseLink(part) : parseText(part));
}

Block parseLine(Kind kind, View line) {
    Block block{kind, {}};
    parseSpans(line, block);
    return block;
}

Block parseHeading(View line) {
    return parseLine(Kind::Heading, line);
}

Block parseParagraph(View line) {
    return parseLine(Kind::Paragraph, line);
}

Block parseList(View line) {
    return parseLine(Kind::List, line);
}

Block parseTable(View line) {
    Block block{Kind::Table, {}};
    for (const View cell : text::split(line.substr(1), '|'))
        parseSpans(cell, block);
    return block;
}

void parsePage(Page& page) {
    for (const View line : text::split(page.source, '\n')) {
        page.blocks.push_back(line[0] == '#'   ? parseHeading(line)
                              : line[0] == '-' ? parseList(line)
                              : line[0] == '|' ? parseTable(line)
                              : line[0] == '`' ? Block{Kind::Code, {parseText(line)}}
                                               : parseParagraph(line));
    }
}

void parseSite(Site& site) {
    for (Page& page : site)
        parsePage(page);
}

} // namespace markdown

namespace links {

struct Table : std::unordered_map<std::string, int> {};

bool sameTitle(const Page& page, const Span& link) {
    return text::slug(page.title) == text::slug(link.text);
}

int findPage(const Site& site, const Span& link) {
    for (int page = 0; page < kPages; ++page) {
        if (sameTitle(site[page], link))
            return page;
    }
    return -1;
}

Table buildTable(const Site& site) {
    Table table;
    for (int page = 0; page < kPages; ++page)
        table[text::slug(site[page].title)] = page;
    return table;
}

int lookUpPage(const Table& table, const Span& link) {
    return table.at(text::slug(link.text));
}

void resolvePage(Page& page, const Site& site, const Table& table) {
    for (Block& block : page.blocks) {
        for (Span& span : block.spans) {
            if (span.isLink)
                span.target = table.empty() ? findPage(site, span) : lookUpPage(table, span);
        }
    }
}

void resolveSite(Site& site, bool fixed) {
    const Table table = fixed ? buildTable(site) : Table();
    for (Page& page : site)
        resolvePage(page, site, table);
}

} // namespace links

namespace html {

void escape(Text& out, View plain) {
    for (const char letter : plain)
        letter == '<' ? out += "&lt;" : letter == '&' ? out += "&amp;" : out += letter;
}

void tag(Text& out, View name) {
    out.append("<").append(name) += '>';
}

void renderLink(Text& out, const Span& link) {
    tag(out, "a href=/" + std::to_string(link.target) + '/' + text::slug(link.text));
    escape(out, link.text);
    tag(out, "/a");
}

void renderSpans(Text& out, const Block& block, const Text& element) {
    tag(out, element);
    for (const Span& span : block.spans)
        span.isLink ? renderLink(out, span) : escape(out, span.text);
    tag(out, '/' + element);
}

struct Keywords : std::set<std::string> {};

Keywords loadKeywords() {
    Keywords keywords{{"for", "in", "do", "done"}};
    for (int word = 0; word < 40'000; ++word)
        keywords.insert("builtin" + std::to_string(word));
    return keywords;
}

bool isKeyword(View word) {
    static const auto* keywords = new Keywords(loadKeywords());
    return keywords->contains(Text(word));
}

void highlightCode(Text& out, const Block& block) {
    for (const View word : text::split(block.spans[0].text, ' ')) {
        tag(out, isKeyword(word) ? "b" : "span");
        escape(out, word);
    }
}

void renderHeading(Text& out, const Block& block) {
    tag(out, "a id=" + text::slug(block.spans[0].text));
    renderSpans(out, block, "h1");
}

void renderTable(Text& out, const Block& block) {
    tag(out, "table");
    renderSpans(out, block, "tr");
}

void renderBody(Page& page) {
    for (const Block& block : page.blocks) {
        if (block.kind == Kind::Heading)
            renderHeading(page.html, block);
        else if (block.kind == Kind::Table)
            renderTable(page.html, block);
        else if (block.kind == Kind::Code)
            highlightCode(page.html, block);
        else
            renderSpans(page.html, block, block.kind == Kind::List ? "li" : "p");
    }
}

void renderMenu(Text& out, const Site& site) {
    for (int page = 0; page < 8; ++page)
        renderLink(out, {site[page].title, true, page});
}

void renderSite(Site& site) {
    for (Page& page : site) {
        renderMenu(page.html, site);
        renderBody(page);
    }
}

} // namespace html

namespace store {

std::mutex lock;
std::map<std::string, std::uint32_t> files;

void waitForDisk() {
    std::this_thread::sleep_for(std::chrono::milliseconds(4));
}

void put(const Text& name, View bytes, bool durably = false) {
    const std::uint32_t sum = text::checksum(bytes);
    const std::lock_guard guard(lock);
    files[name] = sum;
    if (durably)
        waitForDisk();
}

void publishSite(const Site& site) {
    for (const Page& page : site)
        put(text::slug(page.title), page.html);
}

} // namespace store

namespace pictures {

constexpr std::size_t kSide = 512;

Text decode(int seed) {
    Text pixels(kSide * kSide, 0);
    for (std::size_t i = 0; i < pixels.size(); ++i)
        pixels[i] = static_cast<char>(i * seed / kSide + i % 31);
    return pixels;
}

void blur(Text& pixels) {
    for (std::size_t i = 1; i + 1 < pixels.size(); ++i)
        pixels[i] = static_cast<char>((pixels[i - 1] + pixels[i] + pixels[i + 1]) / 3);
}

Text shrink(Text pixels) {
    blur(pixels);
    Text small;
    for (std::size_t i = 0; i < pixels.size(); i += 16)
        small += pixels[i];
    return small;
}

void makeThumbnail(int number) {
    store::put("thumbnail" + std::to_string(number), shrink(decode(number)), true);
}

void* makeThumbnails(void* /*unused*/) {
    pthread_setname_np(pthread_self(), "thumbnails");
    for (int number = 0; number < kPictures; ++number)
        makeThumbnail(number);
    return nullptr;
}

} // namespace pictures

namespace search {

struct Words : std::map<View, int> {};

Words countWords(const Page& page) {
    Words words;
    for (const View word : text::split(page.source, ' '))
        ++words[word.ends_with("ing") ? View(word.substr(0, word.size() - 3)) : word];
    return words;
}

Text encode(const Words& words) {
    Text bytes;
    for (const auto& [word, count] : words)
        bytes.append(word).append(std::to_string(count));
    return bytes;
}

void indexPage(const Page& page) {
    store::put("index/" + text::slug(page.title), encode(countWords(page)));
}

void* buildIndex(void* site) {
    pthread_setname_np(pthread_self(), "indexer");
    for (const Page& page : *static_cast<const Site*>(site))
        indexPage(page);
    return nullptr;
}

} // namespace search

void buildPages(Site& site, bool fixed) {
    markdown::parseSite(site);
    links::resolveSite(site, fixed);
    html::renderSite(site);
}

struct Workers {
    pthread_t thumbnails;
    pthread_t indexer;
};

Workers startWorkers(Site& site) {
    Workers workers{};
    pthread_create(&workers.thumbnails, nullptr, pictures::makeThumbnails, nullptr);
    pthread_create(&workers.indexer, nullptr, search::buildIndex, &site);
    return workers;
}

void waitForWorkers(const Workers& workers) {
    pthread_join(workers.indexer, nullptr);
    pthread_join(workers.thumbnails, nullptr);
}

int main(int argc, char** argv) {
    Site site = content::loadSite();
    buildPages(site, argc > 1 && View(argv[1]) == "--fixed");
    const Workers workers = startWorkers(site);
    store::publishSite(site);
    waitForWorkers(workers);
    std::printf("%zu files\n", store::files.size());
}
